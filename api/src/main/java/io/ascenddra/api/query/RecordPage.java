package io.ascenddra.api.query;

import io.ascenddra.api.billing.NpuUsage;
import java.util.List;

/** One namespace's part of some billing records. {@code next} is empty on the last page. All pages are one snapshot. */
public record RecordPage(List<NpuUsage> records, String next) {}
