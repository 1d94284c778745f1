package io.ascenddra.api.billing;

import java.time.LocalDate;
import java.util.List;

/** Usage within one day. */
public sealed interface DayRecord extends BillingRecord permits NodeUsage, DailyUsage {
    /** In the time zone that was set when the usage was counted. */
    LocalDate day();

    /** The setting at that time, so that a later or a rolled-back one deletes nothing early. */
    int retentionDays();

    /** Each ends by the end of this day, and may begin on any earlier one. */
    List<Gap> gaps();

    /** Without the usage and the gaps of other namespaces. */
    DayRecord onlyFor(String namespace);
}
