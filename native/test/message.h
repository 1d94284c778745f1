/* One call that a test sends to a worker. The reply is the same message, with the results. */
#ifndef TEST_MESSAGE_H
#define TEST_MESSAGE_H

#include <stdint.h>

enum { ARGUMENTS = 12, SCRATCH_WORDS = 256 };
enum { INTERRUPTED = -4 }; /* the result of a call that a signal ended */

#define OWN_WORD                                                                    \
    UINT64_C(0xAAAAAAAAAAAAAAAA) /* to `repeat`: a word for each thread to point to \
                                  */

struct message {
    char function[48];
    int64_t result;
    uint64_t
        scratch_address; /* in the sender; a word that points into it is moved by the receiver */
    uint64_t arguments[ARGUMENTS];
    uint64_t scratch[SCRATCH_WORDS];
};

static inline void move_pointers(struct message *message, uint64_t *words, int count, void *to) {
    for (int i = 0; i < count; i++)
        if (words[i] - message->scratch_address < sizeof message->scratch)
            words[i] += (uintptr_t)to - message->scratch_address;
}

static inline void move_scratch(struct message *message, void *to) {
    move_pointers(message, message->arguments, ARGUMENTS, to);
    move_pointers(message, message->scratch, SCRATCH_WORDS, to);
    message->scratch_address = (uintptr_t)to;
}

#endif
