package io.ascenddra.hdk;

import static io.ascenddra.hdk.HdkException.ifSuccessful;
import static io.ascenddra.hdk.HdkException.ifSupported;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Implements {@link Hdk} with DCMI, and hides the difference between its two interfaces. */
final class DcmiHdk implements Hdk {
    private static final int UB_LINK = 8;
    private static final int UNSET = -1;
    /** The server index of a 910B or an A3 outside a super-pod. The driver still reports an id and an SDID. */
    private static final int LONE_SERVER = 0x3FF;

    private static final int INVALID_FLAG = 2;
    private static final int RECOVERED = 0;
    private static final int SEPARATE_DIES = 1;
    private static final int VM_MODE = 1;
    private static final int SMP_MODE = 1;
    private static final Duration RESET_ALLOWANCE = Duration.ofMinutes(5);

    private final DcmiThread thread = new DcmiThread();
    private final long library;
    private final Addresses addresses;
    private final BandwidthSampler sampler;

    DcmiHdk(Path jniLibrary, Path libdcmi) {
        System.load(jniLibrary.toAbsolutePath().toString());
        sampler = new BandwidthSampler(jniLibrary.resolveSibling("ascend-dra-bandwidth"), libdcmi);
        try {
            long loaded = thread.call(() -> Dcmi.load(libdcmi.toString()));
            library = loaded;
            addresses = thread.call(() -> Addresses.enumerate(loaded));
        } catch (HdkException e) {
            thread.stop();
            throw e;
        }
    }

    @Override
    public boolean hasLateCard() {
        return thread.call(() -> addresses.hasLateCard(library));
    }

    @Override
    public String driverVersion() {
        return thread.call(() -> text(Dcmi.driverVersion(library, addresses.v2())));
    }

    @Override
    public List<Integer> chips() {
        return List.copyOf(addresses.byChip().keySet());
    }

    @Override
    public Description describe(int chip) {
        Address at = addresses.of(chip);
        return thread.call(() -> {
            int[] aiCores = new int[1];
            String name = text(Dcmi.chipInfo(library, at.card(), at.device(), aiCores));
            String uuid = Arrays.stream(Dcmi.dieId(library, at.card(), at.device()))
                    .mapToObj("%08X"::formatted)
                    .collect(joining("-"));
            String pciBusId = ifSupported(() -> Dcmi.pciAddress(library, at.card(), at.device()))
                    .map(pci -> "%04x:%02x:%02x.%x".formatted(pci[0], pci[1], pci[2], pci[3]))
                    .orElse("");
            int board = ifSupported(() -> Dcmi.boardId(library, at.card(), at.device()))
                    .orElse(UNSET);
            return new Description(
                    at.isV2() ? chip : at.card(), name, aiCores[0], memoryMib(at), uuid, pciBusId, board);
        });
    }

    /** Prefers HBM. A chip with HBM may also have DDR, but workloads do not allocate that. */
    private long memoryMib(Address at) {
        return ifSupported(() -> Dcmi.hbmUse(library, at.card(), at.device())[0])
                .filter(size -> size > 0)
                .orElseGet(() -> Dcmi.ddrUse(library, at.card(), at.device())[0]);
    }

    @Override
    public Optional<String> networkAddress(int chip) {
        Address at = addresses.of(chip);
        return at.isV2()
                ? Optional.empty()
                : thread.call(() -> roceAddress(at, false).or(() -> roceAddress(at, true)));
    }

    /** Any DCMI error means no address, because driver versions use different codes for that. */
    private Optional<String> roceAddress(Address at, boolean version6) {
        try {
            return Optional.of(InetAddress.getByAddress(Dcmi.roceAddress(library, at.card(), at.device(), version6)))
                    .filter(address -> !address.isAnyLocalAddress())
                    .map(InetAddress::getHostAddress);
        } catch (HdkException e) {
            return Optional.empty();
        } catch (UnknownHostException e) {
            throw new IllegalStateException("the JNI library returned neither 4 nor 16 bytes", e);
        }
    }

    @Override
    public int logicId(int chip) {
        return addresses.of(chip).logicId();
    }

    @Override
    public int deviceNumber(int chip) {
        return addresses.v2() ? logicId(chip) : chip;
    }

    @Override
    public Optional<Integer> mainboardId(int chip) {
        Address at = addresses.of(chip);
        return thread.call(() -> ifSupported(() -> Dcmi.mainboardId(library, at.card(), at.device())));
    }

    @Override
    public Optional<SuperPod> superPod(int chip) {
        Address at = addresses.of(chip);
        return thread.call(() -> ifSupported(() -> Dcmi.superPod(library, at.card(), at.device())))
                .filter(n -> n[0] != UNSET && n[1] != UNSET && (at.isV2() || n[2] != LONE_SERVER))
                .map(n -> new SuperPod(Integer.toUnsignedLong(n[0]), n[1], n[2], Integer.toUnsignedLong(n[3])));
    }

    @Override
    public Links links() {
        return new DcmiLinks(thread, library, addresses, sampler);
    }

    @Override
    public List<Integer> resetGroup(int chip) {
        return thread.call(() -> new ResetGroups(library, addresses).of(chip));
    }

    @Override
    public void reset(int chip) {
        Address at = addresses.of(chip);
        // A Duo card accepts a reset only through its first chip, and on any card it takes down both.
        thread.call(RESET_ALLOWANCE, () -> {
            Dcmi.reset(library, at.card(), at.isV2() ? at.device() : 0);
            return true;
        });
    }

    @Override
    public boolean hasBooted(int chip) {
        Address at = addresses.of(chip);
        return thread.call(() -> ifSuccessful(() -> Dcmi.hasBooted(library, at.card(), at.device())))
                .orElse(false);
    }

    @Override
    public Sensors sensors() {
        return new DcmiSensors(thread, library, addresses);
    }

    @Override
    public Optional<Boolean> linked(int chip, int other) {
        Address one = addresses.of(chip);
        Address two = addresses.of(other);
        // Some drivers use the SIO link's type number for "unknown", so dies of one card always count as linked.
        return thread.call(() -> ifSupported(
                        () -> Dcmi.topology(library, one.card(), one.device(), two.card(), two.device()))
                .map(link ->
                        Dcmi.HCCS_LINKS.contains(link) || (one.isV2() && link == UB_LINK) || one.card() == two.card()));
    }

    @Override
    public Health health(int chip) {
        Address at = addresses.of(chip);
        return switch (thread.call(() -> Dcmi.health(library, at.card(), at.device()))) {
            case 0 -> Health.NORMAL;
            case 1 -> Health.MINOR;
            case 2 -> Health.MAJOR;
            case 3 -> Health.CRITICAL;
            default -> Health.ABSENT;
        };
    }

    @Override
    public List<Integer> faultCodes(int chip) {
        Address at = addresses.of(chip);
        return thread.call(() -> ifSupported(() -> Dcmi.faultCodes(library, at.card(), at.device())).stream()
                .flatMapToInt(Arrays::stream)
                .boxed()
                .toList());
    }

    @Override
    public void onFault(Consumer<Fault> listener) {
        thread.run(() -> FaultEvents.subscribe(
                library,
                addresses.v2(),
                event -> addresses.byChip().forEach((chip, at) -> {
                    if (at.logicId() == event[0] && event[3] != RECOVERED) {
                        listener.accept(new Fault(chip, event[1], event[2] > 1));
                    }
                })));
    }

    @Override
    public boolean shareFlag(int chip) {
        Address at = addresses.of(chip);
        return thread.call(() -> ifSupported(() -> Dcmi.shareFlag(library, at.card(), at.device()))
                        .orElse(0)
                != 0);
    }

    @Override
    public void setShareFlag(int chip, boolean on) {
        Address at = addresses.of(chip);
        thread.run(() -> Dcmi.setShareFlag(library, at.card(), at.device(), on ? 1 : 0));
    }

    @Override
    public Optional<String> whyCannotShare(int chip) {
        Address at = addresses.of(chip);
        // The library checks the caller before the value, so a value that it rejects tests the permission alone.
        Runnable probe = () -> Dcmi.setShareFlag(library, at.card(), at.device(), INVALID_FLAG);
        return thread.call(() -> failsWith(HdkException.NOT_PERMITTED, probe))
                ? Optional.of("the HDK does not permit setting the share flag here, as in a virtual machine")
                : Optional.empty();
    }

    @Override
    public void allowSeparateDies() {
        thread.run(() -> {
            if (Dcmi.multiDiePolicy(library) != SEPARATE_DIES) {
                Dcmi.setMultiDiePolicy(library, SEPARATE_DIES);
            }
        });
    }

    @Override
    public Optional<String> whyCannotSplit(int chip) {
        Address at = addresses.of(chip);
        if (at.isV2()) {
            return Optional.empty();
        }
        return thread.call(() -> {
            if (failsWith(HdkException.NOT_SUPPORTED, () -> Dcmi.vnpuIds(library, at.card(), at.device()))) {
                return Optional.of("the driver does not support vNPUs here, as on a 910B in a virtual machine");
            }
            // On some models only the host's root may read these modes. An unknown mode does not disable vNPUs.
            if (ifSuccessful(() -> Dcmi.vnpuMode(library)).equals(Optional.of(VM_MODE))) {
                return Optional.of("the node's vNPU mode is VM; set it to container");
            }
            return ifSuccessful(() -> Dcmi.workMode(library, at.card()))
                    .filter(mode -> mode == SMP_MODE)
                    .map(mode -> "the server is in SMP mode; set AMP in its BMC");
        });
    }

    @Override
    public List<VirtualNpu> vnpus(int chip) {
        Address at = addresses.of(chip);
        return at.isV2()
                ? List.of()
                : thread.call(() -> ifSupported(() -> Dcmi.vnpuIds(library, at.card(), at.device())).stream()
                        .flatMapToInt(Arrays::stream)
                        .sorted()
                        .mapToObj(id -> vnpu(at, id))
                        .toList());
    }

    private VirtualNpu vnpu(Address at, int id) {
        int[] group = new int[1];
        String template = text(Dcmi.vnpuInfo(library, at.card(), at.device(), id, group));
        return new VirtualNpu(id, template, Optional.of(group[0]).filter(found -> found != Dcmi.NO_GROUP));
    }

    @Override
    public void createVnpu(int chip, int id, String template, Optional<Integer> group) {
        Address at = addressOfVnpu(chip, id);
        thread.run(() -> Dcmi.createVnpu(library, at.card(), at.device(), id, template, group.orElse(Dcmi.NO_GROUP)));
    }

    @Override
    public void destroyVnpu(int chip, int id) {
        Address at = addressOfVnpu(chip, id);
        thread.run(() -> Dcmi.destroyVnpu(library, at.card(), at.device(), id));
    }

    /** DCMI reads some ids outside the chip's range as "any" or "every vNPU". */
    private Address addressOfVnpu(int chip, int id) {
        if (id < VirtualNpu.firstId(chip) || id >= VirtualNpu.firstId(chip + 1)) {
            throw new IllegalArgumentException("vNPU id " + id + " is outside the range of chip " + chip);
        }
        return addresses.of(chip);
    }

    private static boolean failsWith(int code, Runnable call) {
        try {
            call.run();
            return false;
        } catch (HdkException e) {
            return e.code() == code;
        }
    }

    private static String text(byte[] bytes) {
        return new String(bytes, UTF_8).strip();
    }
}
