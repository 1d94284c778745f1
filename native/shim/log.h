#ifndef SHIM_LOG_H
#define SHIM_LOG_H

/* One line on standard error, in a single write. */
void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
