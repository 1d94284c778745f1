package io.ascenddra.hdk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Implements {@link Hdk} with DCMI, which addresses a chip by card id and device id. */
final class DcmiHdk implements Hdk {
    private static final System.Logger LOG = System.getLogger(Hdk.class.getName());
    private static final Set<Integer> HCCS_LINKS = Set.of(3, 7);
    private static final int RECOVERED = 0;
    private static final int SEPARATE_DIES = 1;
    private static final int VM_MODE = 1;
    private static final int SMP_MODE = 1;

    private final DcmiThread thread = new DcmiThread();
    private final List<Integer> unresponsiveCards = new ArrayList<>();
    private final long library;
    private final Map<Integer, Address> addresses;

    record Address(int card, int device, int logicId) {}

    DcmiHdk(Path jniLibrary, Path libdcmi) {
        System.load(jniLibrary.toAbsolutePath().toString());
        try {
            long loaded = thread.call(() -> Dcmi.load(libdcmi.toString()));
            library = loaded;
            addresses = thread.call(() -> enumerate(loaded));
        } catch (HdkException e) {
            thread.stop();
            throw e;
        }
    }

    private Map<Integer, Address> enumerate(long loaded) {
        Dcmi.init(loaded);
        Map<Integer, Address> found = new TreeMap<>();
        for (int card : Dcmi.cards(loaded)) {
            try {
                found.putAll(chipsOf(loaded, card));
            } catch (HdkException e) {
                LOG.log(System.Logger.Level.WARNING, "skipping card " + card + " until it responds: " + e.getMessage());
                unresponsiveCards.add(card);
            }
        }
        return found;
    }

    private static Map<Integer, Address> chipsOf(long library, int card) {
        Map<Integer, Address> found = new TreeMap<>();
        int count = Dcmi.chipsInCard(library, card);
        for (int device = 0; device < count; device++) {
            int logicId = Dcmi.logicId(library, card, device);
            found.put(Dcmi.physicalId(library, logicId), new Address(card, device, logicId));
        }
        return found;
    }

    @Override
    public boolean hasLateCard() {
        return thread.call(() -> unresponsiveCards.stream()
                .anyMatch(card -> ifSuccessful(() -> chipsOf(library, card)).isPresent()));
    }

    @Override
    public String driverVersion() {
        return thread.call(() -> text(Dcmi.driverVersion(library)));
    }

    @Override
    public List<Integer> chips() {
        return List.copyOf(addresses.keySet());
    }

    @Override
    public Description describe(int chip) {
        Address at = address(chip);
        return thread.call(() -> {
            int[] aiCores = new int[1];
            String name = text(Dcmi.chipInfo(library, at.card, at.device, aiCores));
            String uuid = Arrays.stream(Dcmi.dieId(library, at.card, at.device))
                    .mapToObj("%08X"::formatted)
                    .collect(joining("-"));
            int[] pci = Dcmi.pciAddress(library, at.card, at.device);
            String pciBusId = "%04x:%02x:%02x.%x".formatted(pci[0], pci[1], pci[2], pci[3]);
            return new Description(at.card, name, aiCores[0], memoryMib(at), uuid, pciBusId);
        });
    }

    /** Prefers HBM. A chip with HBM may also have DDR, but workloads do not allocate that. */
    private long memoryMib(Address at) {
        return ifSupported(() -> Dcmi.hbmUse(library, at.card, at.device)[0])
                .filter(size -> size > 0)
                .orElseGet(() -> Dcmi.ddrUse(library, at.card, at.device)[0]);
    }

    @Override
    public Optional<String> networkAddress(int chip) {
        Address at = address(chip);
        return thread.call(() -> roceAddress(at, false).or(() -> roceAddress(at, true)));
    }

    /** Any DCMI error means no address, because driver versions use different codes for that. */
    private Optional<String> roceAddress(Address at, boolean version6) {
        try {
            return Optional.of(InetAddress.getByAddress(Dcmi.roceAddress(library, at.card, at.device, version6)))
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
        return address(chip).logicId;
    }

    @Override
    public Sensors sensors() {
        return new DcmiSensors(thread, library, this::address);
    }

    @Override
    public Optional<Boolean> linked(int chip, int other) {
        Address one = address(chip);
        Address two = address(other);
        // Some drivers use the SIO link's type number for "unknown", so dies of one card always count as linked.
        return thread.call(() -> ifSupported(() -> Dcmi.topology(library, one.card, one.device, two.card, two.device))
                .map(link -> HCCS_LINKS.contains(link) || one.card == two.card));
    }

    @Override
    public Health health(int chip) {
        Address at = address(chip);
        return switch (thread.call(() -> Dcmi.health(library, at.card, at.device))) {
            case 0 -> Health.NORMAL;
            case 1 -> Health.MINOR;
            case 2 -> Health.MAJOR;
            case 3 -> Health.CRITICAL;
            default -> Health.ABSENT;
        };
    }

    @Override
    public List<Integer> faultCodes(int chip) {
        Address at = address(chip);
        return thread.call(() -> ifSupported(() -> Dcmi.faultCodes(library, at.card, at.device)).stream()
                .flatMapToInt(Arrays::stream)
                .boxed()
                .toList());
    }

    @Override
    public void onFault(Consumer<Fault> listener) {
        thread.run(() -> FaultEvents.subscribe(
                library,
                event -> addresses.forEach((chip, at) -> {
                    if (at.logicId == event[0] && event[3] != RECOVERED) {
                        listener.accept(new Fault(chip, event[1], event[2] > 1));
                    }
                })));
    }

    @Override
    public boolean shareFlag(int chip) {
        Address at = address(chip);
        return thread.call(() ->
                ifSupported(() -> Dcmi.shareFlag(library, at.card, at.device)).orElse(0) != 0);
    }

    @Override
    public void setShareFlag(int chip, boolean on) {
        Address at = address(chip);
        thread.run(() -> Dcmi.setShareFlag(library, at.card, at.device, on ? 1 : 0));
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
        Address at = address(chip);
        return thread.call(() -> {
            // On some models only the host's root may read these modes. An unknown mode does not disable vNPUs.
            if (ifSuccessful(() -> Dcmi.vnpuMode(library)).equals(Optional.of(VM_MODE))) {
                return Optional.of("the node's vNPU mode is VM; set it to container");
            }
            return ifSuccessful(() -> Dcmi.workMode(library, at.card))
                    .filter(mode -> mode == SMP_MODE)
                    .map(mode -> "the server is in SMP mode; set AMP in its BMC");
        });
    }

    @Override
    public List<VirtualNpu> vnpus(int chip) {
        Address at = address(chip);
        return thread.call(() -> ifSupported(() -> Dcmi.vnpuIds(library, at.card, at.device)).stream()
                .flatMapToInt(Arrays::stream)
                .sorted()
                .mapToObj(id -> vnpu(at, id))
                .toList());
    }

    private VirtualNpu vnpu(Address at, int id) {
        int[] group = new int[1];
        String template = text(Dcmi.vnpuInfo(library, at.card, at.device, id, group));
        return new VirtualNpu(id, template, Optional.of(group[0]).filter(found -> found != Dcmi.NO_GROUP));
    }

    @Override
    public void createVnpu(int chip, int id, String template, Optional<Integer> group) {
        Address at = addressOfVnpu(chip, id);
        thread.run(() -> Dcmi.createVnpu(library, at.card, at.device, id, template, group.orElse(Dcmi.NO_GROUP)));
    }

    @Override
    public void destroyVnpu(int chip, int id) {
        Address at = addressOfVnpu(chip, id);
        thread.run(() -> Dcmi.destroyVnpu(library, at.card, at.device, id));
    }

    /** DCMI reads some ids outside the chip's range as "any" or "every vNPU". */
    private Address addressOfVnpu(int chip, int id) {
        if (id < VirtualNpu.firstId(chip) || id >= VirtualNpu.firstId(chip + 1)) {
            throw new IllegalArgumentException("vNPU id " + id + " is outside the range of chip " + chip);
        }
        return address(chip);
    }

    private Address address(int chip) {
        Address address = addresses.get(chip);
        if (address == null) {
            throw new HdkException("the driver does not list chip " + chip);
        }
        return address;
    }

    private static <T> Optional<T> ifSupported(Supplier<T> call) {
        try {
            return Optional.of(call.get());
        } catch (HdkException e) {
            if (e.code() == HdkException.NOT_SUPPORTED) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private static <T> Optional<T> ifSuccessful(Supplier<T> call) {
        try {
            return Optional.of(call.get());
        } catch (HdkException e) {
            return Optional.empty();
        }
    }

    private static String text(byte[] bytes) {
        return new String(bytes, UTF_8).strip();
    }
}
