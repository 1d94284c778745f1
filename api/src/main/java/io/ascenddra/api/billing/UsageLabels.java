package io.ascenddra.api.billing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import io.ascenddra.api.Digest;
import io.ascenddra.api.Driver;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The labels of an {@link NpuUsage}, by which a reader lists only the records that it needs. */
public final class UsageLabels {
    /** One of {@link #OPEN}, {@link #CLOSED} and {@link #DAILY}. */
    private static final String STATE = Driver.NAME + "/state";

    public static final String OPEN = STATE + "=open";
    public static final String CLOSED = STATE + "=closed";
    public static final String DAILY = STATE + "=daily";
    public static final String HAS_GAPS = Driver.NAME + "/gaps=true";
    public static final String NO_GAPS = Driver.NAME + "/gaps!=true";

    /** A number such as 20260301, which a selector can compare. */
    private static final String DAY = Driver.NAME + "/day";

    private UsageLabels() {}

    public static String before(LocalDate day) {
        return DAY + "<" + number(day);
    }

    public static String after(LocalDate day) {
        return DAY + ">" + number(day);
    }

    public static String on(LocalDate day) {
        return DAY + "=" + number(day);
    }

    /** A node's name can be too long for a label. */
    public static String ofNode(String node) {
        return Driver.NAME + "/node=" + Digest.of(node.getBytes(UTF_8));
    }

    static Map<String, String> of(DayRecord record) {
        List<String> labels = new ArrayList<>(List.of(on(record.day())));
        if (record instanceof NodeUsage usage) {
            labels.add(usage.open() ? OPEN : CLOSED);
            labels.add(ofNode(usage.node()));
        } else {
            labels.add(DAILY);
        }
        if (!record.gaps().isEmpty()) {
            labels.add(HAS_GAPS);
        }
        return labels.stream().map(label -> label.split("=", 2)).collect(toMap(pair -> pair[0], pair -> pair[1]));
    }

    private static String number(LocalDate day) {
        return day.format(DateTimeFormatter.BASIC_ISO_DATE);
    }
}
