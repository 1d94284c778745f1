package io.ascenddra.allocation.device;

import static java.util.Objects.requireNonNullElse;

import com.github.zafarkhaja.semver.Version;
import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.catalog.Media;
import io.ascenddra.api.catalog.Model;
import io.ascenddra.api.catalog.Template;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.Attribute;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.DriverVersion;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * One device of one chip, whether or not it is allocatable now. It holds only references, so it is cheap to create.
 *
 * @param driverVersion as the node reports it
 */
public record NodeDevice(DeviceName name, ChipLayout chip, String driverVersion) {
    public DeviceType type() {
        return name.type();
    }

    /** Whether many claims can each take a part of it. */
    public boolean isDivisible() {
        return name instanceof DeviceName.Share || name instanceof DeviceName.Spare;
    }

    /** Whether a broken link keeps it from pods that have another chip too. */
    public boolean lacksLink() {
        return type().usesLinks() && chip.chip().brokenLink() != null;
    }

    /** A chip has several interchangeable devices for each vNPU template, and for its fixed shares. */
    public boolean isFirstOfItsSize() {
        return !(name instanceof DeviceName.Partition vnpu && vnpu.place() > 0)
                && !(name instanceof DeviceName.FixedShare share && share.place() > 0);
    }

    /** Empty for any device but a vNPU. */
    public Optional<Template> template() {
        return chip.templateOf(name);
    }

    /** The AI cores of its template; 0 for any device but a vNPU. */
    public int templateCores() {
        return template().map(Template::aiCores).orElse(0);
    }

    /** Equal for devices that no selector or constraint can distinguish, such as a chip's vNPUs of one template. */
    public Object identity() {
        return List.of(
                chip.chip(),
                driverVersion,
                type(),
                template().map(Template::name).orElse(""),
                chip.fixedSize(),
                chip.shareCores());
    }

    /** The size of the whole device. A spare device has only its {@link SpareCapacity offer} of that. */
    public ShareSize size() {
        Chip hardware = chip.chip();
        if (name instanceof DeviceName.FixedShare) {
            return chip.fixedSize().orElseThrow();
        }
        return template()
                .map(template -> new ShareSize(
                        100 * template.aiCores() / hardware.aiCores(), template.memoryOf(hardware.memory())))
                .orElseGet(() -> new ShareSize(
                        100, isDivisible() ? hardware.memory().roundedDownTo(Bytes.GIB) : hardware.memory()));
    }

    /** The part of the device that a request with these capacities gets. */
    public ShareSize sizeFor(Map<String, Long> capacity) {
        return isDivisible() ? ShareSize.of(capacity) : size();
    }

    public ChipAllocation allocationFor(Map<String, Long> capacity) {
        return NodeDevices.chipAllocation(name, sizeFor(capacity));
    }

    /** By name, as the slice has them. An oversold share device has more cores than one request can get. */
    public Map<String, Long> publishedCapacities() {
        Map<String, Long> capacities = capacities();
        if (name instanceof DeviceName.Share) {
            capacities.put(Capacity.CORES, (long) chip.shareCores());
        }
        return capacities;
    }

    /** By name, of its {@link #size}. {@code seats} is the most that steering ever gives it. */
    public Map<String, Long> capacities() {
        ShareSize size = size();
        long tenants = name instanceof DeviceName.FixedShare ? 1 : Capacity.TENANTS_PER_CHIP;
        Map<String, Long> capacities = new TreeMap<>(Map.of(
                Capacity.CORES,
                (long) size.cores(),
                Capacity.MEMORY,
                size.memory().count(),
                Capacity.SEATS,
                tenants));
        // A card has these and seats because Kubernetes 1.34 checks any request against the slice's first device.
        if (type() != DeviceType.PARTITION) {
            capacities.put(Capacity.TENANTS, tenants);
            capacities.put(Capacity.PROCESSES, tenants * Capacity.PROCESSES_PER_TENANT);
        }
        // A spare device has these because a scheduler may try it before the cards, and a selector fails on a missing
        // one.
        if (type() != DeviceType.SHARE) {
            Model model = chip.splitting().model();
            Optional<Template> template = template();
            Media media = template.map(Template::media).orElse(model.media());
            capacities.put(Capacity.AI_CORES, (long)
                    template.map(Template::aiCores).orElse(chip.chip().aiCores()));
            capacities.put(
                    Capacity.AI_CPUS, (long) template.map(Template::aiCpus).orElse(model.aiCpus()));
            capacities.put(Capacity.VIDEO_DECODERS, (long) media.vdec());
            capacities.put(Capacity.VIDEO_ENCODERS, (long) media.venc());
        }
        return capacities;
    }

    /** By name, as they are while it is allocatable. Each is a String, a Long or a {@link Version}. */
    public Map<String, Object> attributes() {
        Chip hardware = chip.chip();
        Map<String, Object> attributes = new TreeMap<>(Map.of(
                Attribute.TYPE,
                type().toString(),
                Attribute.MODEL,
                hardware.model(),
                Attribute.INDEX,
                (long) hardware.index(),
                Attribute.UUID,
                hardware.uuid(),
                Attribute.CARD,
                (long) hardware.card(),
                Attribute.LINK_GROUP,
                (long) hardware.linkGroup(),
                Attribute.NUMA_NODE,
                (long) hardware.numaNode(),
                Attribute.DRIVER_VERSION,
                Version.parse(DriverVersion.parse(driverVersion).semver())));
        if (!hardware.pciBusId().isEmpty()) {
            attributes.put(Attribute.PCI_BUS_ID, hardware.pciBusId());
        }
        Optional.ofNullable(hardware.pcieRoot()).ifPresent(root -> attributes.put(Attribute.PCIE_ROOT, root));
        attributes.put(Attribute.BROKEN_LINK, requireNonNullElse(hardware.brokenLink(), ""));
        if (hardware.numaNode() >= 0) {
            attributes.put(Attribute.STANDARD_NUMA_NODE, (long) hardware.numaNode());
        }
        Optional.ofNullable(hardware.superPod()).ifPresent(place -> attributes.putAll(place.attributes()));
        template().ifPresent(template -> {
            attributes.put(Attribute.TEMPLATE, template.name());
            attributes.put(Attribute.AI_CPU_LEVEL, template.aiCpuLevel().toString());
        });
        return attributes;
    }
}
