package io.ascenddra.cli.recommend;

import static java.util.Comparator.comparingInt;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.catalog.Model;
import io.ascenddra.api.catalog.Splitting;
import io.ascenddra.api.catalog.Template;
import io.ascenddra.api.claim.Policy;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.usage.Use;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Decides what a request should ask for. {@code docs/guides/right-sizing.md} gives the method. */
record Advisor(Catalog catalog, Duration period) {
    private static final double HEADROOM = 1.2;
    /** The part of its time that the 95th percentile leaves out. */
    private static final double THROTTLED = 0.05;
    /** A vNPU has no counter of waits, so one that is this busy counts as capped. */
    private static final double SATURATED = 0.9;
    /** A larger share leaves too little of the chip to be worth the neighbours. */
    private static final double LARGEST_SHARE_FOR_A_CARD = 0.5;

    private static final double FEWEST_HOURS = 1;
    private static final double DAY_HOURS = 24;

    Recommendation advise(Observed seen) {
        Observed.Key key = seen.key;
        double hours = Math.min(seen.runningSeconds, seen.deviceSeconds / Math.max(1, seen.devices)) / 3600;
        boolean recurs = key.workload().kind().equals(Workload.CRON_JOB);
        double devices = recurs ? seen.deviceSeconds / period.toSeconds() : seen.devices;
        List<String> notes = new ArrayList<>();
        if (!recurs && devices == 0) {
            notes.add("not running");
        }
        notes.addAll(caveats(seen));
        Optional<Size> advised = Optional.empty();
        if (hours < FEWEST_HOURS) {
            notes.add("too little data");
        } else if (seen.cores == null || seen.memory == null) {
            notes.add("its use is not measured");
        } else {
            advised = Optional.of(sizeFor(seen, seen.cores, seen.memory));
            if (Math.round(hours) < DAY_HOURS) {
                notes.add("only %d h of data".formatted(Math.round(hours)));
            }
        }
        // Its size is that of its largest device, so the others may hold less.
        double held = Math.min(devices * seen.bought.chips(seen.chipMemory()), recurs ? devices : seen.chipsHeld());
        double freed = advised.map(size -> held - devices * size.chips(seen.chipMemory()))
                .orElse(0.0);
        return new Recommendation(
                key.workload().namespace(),
                key.workload().toString(),
                key.container(),
                key.request(),
                key.model(),
                rounded(devices, 2),
                rounded(hours, 1),
                seen.bought,
                new Use(
                        seen.cores == null ? null : rounded(seen.cores, 1).doubleValue(),
                        seen.memory == null ? null : seen.memory.longValue()),
                advised.orElse(null),
                rounded(freed, 2),
                notes);
    }

    private static List<String> caveats(Observed seen) {
        List<String> notes = new ArrayList<>();
        if (isCapped(seen)) {
            notes.add("was capped, so it may need more cores");
        }
        if (wasRefused(seen)) {
            notes.add("was refused memory or a process, so it may need more");
        }
        if (seen.bought.is(DeviceType.SHARE) && seen.memory != null && seen.memory > seen.bought.memory()) {
            notes.add("its peak is from a larger request");
        }
        return notes;
    }

    private Size sizeFor(Observed seen, double cores, double memory) {
        Size bought = seen.bought;
        Model model = catalog.model(seen.key.model());
        if (bought.is(DeviceType.PARTITION)) {
            return isCapped(seen)
                    ? bought
                    : smallerVnpu(seen, model, cores, memory).orElse(bought);
        }
        if (bought.is(DeviceType.CARD)) {
            Size share = share(seen, Policy.ELASTIC.toString(), cores, memory);
            return model.shares() && share.chips(seen.chipMemory()) <= LARGEST_SHARE_FOR_A_CARD ? share : bought;
        }
        return share(seen, bought.policy(), cores, memory);
    }

    private static Size share(Observed seen, String policy, double cores, double memory) {
        Size bought = seen.bought;
        long gib = Bytes.GIB.count();
        long advisedCores = bought.cores() == 0 ? 0 : Math.min(100, amount(cores, bought.cores(), isCapped(seen)));
        long advisedGib = amount(memory / gib, bought.memory() / gib, wasRefused(seen));
        // The chip's size limits the headroom, never the peak or what it has.
        long largest = Math.max(Math.max(seen.chipMemory(), bought.memory()) / gib, roundedUp(memory / gib));
        return new Size(
                DeviceType.SHARE.toString(), policy, "", (int) advisedCores, Math.min(largest, advisedGib) * gib);
    }

    /** Headroom alone never raises a request, since some frameworks take a fixed part of whatever they get. */
    private static long amount(double used, long bought, boolean understated) {
        long wanted = Math.max(1, roundedUp(used * HEADROOM));
        return understated || used > bought ? Math.max(wanted, bought) : Math.min(wanted, bought);
    }

    /** Of the templates with the fewest cores that suffice, it takes the one with the most AI CPUs, whose use is unknown. */
    private static Optional<Size> smallerVnpu(Observed seen, Model model, double cores, double memory) {
        if (model.aiCores().size() != 1) {
            return Optional.empty();
        }
        int chipCores = model.aiCores().get(0);
        return new Splitting(model, chipCores)
                .templates().stream()
                        .sorted(comparingInt(Template::aiCores)
                                .thenComparingInt(template -> -template.aiCpus())
                                .thenComparingInt(template -> -template.media().vdec()))
                        .map(template -> new Size(
                                DeviceType.PARTITION.toString(),
                                "",
                                template.name(),
                                100 * template.aiCores() / chipCores,
                                template.memoryOf(new Bytes(seen.chipMemory())).count()))
                        .filter(size -> size.cores() >= cores * HEADROOM && size.memory() >= memory * HEADROOM)
                        .findFirst()
                        .filter(size -> size.cores() < seen.bought.cores());
    }

    private static boolean isCapped(Observed seen) {
        Size bought = seen.bought;
        if (bought.is(DeviceType.PARTITION)) {
            return seen.cores != null && seen.cores >= SATURATED * bought.cores();
        }
        return bought.is(DeviceType.SHARE)
                && seen.deviceSeconds > 0
                && seen.throttledSeconds > THROTTLED * seen.deviceSeconds;
    }

    private static boolean wasRefused(Observed seen) {
        return seen.refused && seen.bought.is(DeviceType.SHARE);
    }

    /** An error of floating point must not add a step. */
    private static long roundedUp(double amount) {
        return (long) Math.ceil(amount - 1e-9);
    }

    private static BigDecimal rounded(double amount, int decimals) {
        return BigDecimal.valueOf(amount).setScale(decimals, RoundingMode.HALF_UP);
    }
}
