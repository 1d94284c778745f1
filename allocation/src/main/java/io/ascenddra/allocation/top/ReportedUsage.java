package io.ascenddra.allocation.top;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.api.settings.SettingsFile;
import io.ascenddra.api.usage.DeviceUsage;
import io.ascenddra.api.usage.NodeUse;
import io.ascenddra.api.usage.ReservedResources;
import io.ascenddra.api.usage.Use;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Derives a node's requested resources from its NpuNode, for when the plugin cannot be reached. */
public final class ReportedUsage {
    private static final Catalog BUILT_IN = SettingsFile.parse(new byte[0]).catalog();

    private ReportedUsage() {}

    public static NodeUse on(NodeReport report) {
        List<DeviceUsage> devices = new ArrayList<>();
        for (PreparedDevice prepared : report.prepared()) {
            DeviceName.parse(prepared.device())
                    .ifPresent(device -> report.chips().stream()
                            .filter(chip -> chip.index() == device.chip())
                            .forEach(chip -> devices.add(deviceUsage(prepared, device, chip))));
        }
        return new NodeUse(List.of(), devices, Map.of());
    }

    private static DeviceUsage deviceUsage(PreparedDevice prepared, DeviceName device, Chip chip) {
        ShareSize size = device instanceof DeviceName.Partition partition
                ? chip.sizeOf(partition.template(), BUILT_IN)
                : new ShareSize(
                        requireNonNullElse(prepared.cores(), 100),
                        requireNonNullElse(prepared.memory(), chip.memory()));
        String policy = Objects.toString(prepared.policy(), "");
        ReservedResources reserved =
                new ReservedResources("", chip.model(), policy, size.cores(), size.memory(), List.of());
        String[] claim = prepared.claim().split("/", 2);
        return new DeviceUsage(
                claim[0], claim[1], "", prepared.device(), chip.index(), "", "", reserved, Use.UNKNOWN, null);
    }
}
