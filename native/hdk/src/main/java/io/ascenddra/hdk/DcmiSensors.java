package io.ascenddra.hdk;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Implements {@link Sensors} with DCMI. Each reading is queued separately, so a prepare waits for at most one. */
record DcmiSensors(DcmiThread thread, long library, Addresses addresses) implements Sensors {
    private static final int KIB = 10;
    private static final int MIB = 20;

    @Override
    public Readings read(int chip) {
        Address at = addresses.of(chip);
        Optional<long[]> memory = tryRead(() -> Dcmi.hbmUse(library, at.card(), at.device()))
                .filter(hbm -> hbm[0] > 0)
                .or(() -> tryRead(() -> Dcmi.ddrUse(library, at.card(), at.device())));
        Optional<Integer> deciwatts = tryRead(() -> Dcmi.chipPower(library, at.card(), at.device()))
                .or(() -> tryRead(() -> Dcmi.cardPower(library, at.card())));
        return new Readings(
                tryRead(() -> Dcmi.utilisation(library, at.card(), at.device()))
                        .filter(DcmiSensors::isPercent)
                        .orElse(null),
                memory.map(mib -> new Memory(mib[0] << MIB, mib[1] << MIB)).orElse(null),
                tryRead(() -> Dcmi.temperature(library, at.card(), at.device())).orElse(null),
                deciwatts.map(power -> power / 10.0).orElse(null));
    }

    @Override
    public Optional<VnpuLoad> readVnpu(int chip, int id) {
        Address at = addresses.of(chip);
        return tryRead(() -> Dcmi.vnpuActivity(library, at.card(), at.device(), id))
                .filter(reply -> isPercent(reply[0]) && reply[1] >= 0)
                .map(reply -> new VnpuLoad((int) reply[0], reply[1] << KIB));
    }

    @Override
    public Optional<Ecc> readEcc(int chip) {
        Address at = addresses.of(chip);
        return tryRead(() -> Dcmi.eccCounts(library, at.card(), at.device()))
                .map(n -> new Ecc(n[0], n[1], n[2], n[3], n[4]));
    }

    @Override
    public Optional<List<ProcessMemory>> readProcesses(int chip) {
        Address at = addresses.of(chip);
        return tryRead(() -> Dcmi.processMemory(library, at.card(), at.device()))
                .map(n -> IntStream.range(0, n.length / 2)
                        .mapToObj(i -> new ProcessMemory(n[2 * i], n[2 * i + 1]))
                        .toList());
    }

    /** The driver sets all bits in a field that it does not support. */
    private static boolean isPercent(long value) {
        return value >= 0 && value <= 100;
    }

    private <T> Optional<T> tryRead(Supplier<T> call) {
        try {
            return Optional.of(thread.call(call));
        } catch (HdkException e) {
            return Optional.empty();
        }
    }
}
