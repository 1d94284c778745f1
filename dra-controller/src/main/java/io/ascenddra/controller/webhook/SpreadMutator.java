package io.ascenddra.controller.webhook;

import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.RequestResolver;
import io.ascenddra.api.device.DeviceType;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequest;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Makes the shares and vNPUs of a pod that asks to be spread take seats, which only steering puts out. */
public final class SpreadMutator {
    private static final Set<Set<DeviceType>> SEATED = Set.of(Set.of(DeviceType.SHARE), Set.of(DeviceType.PARTITION));

    private SpreadMutator() {}

    /** Where in a claim's JSON the requests and alternatives are that could take a seat. */
    public static List<String> paths(ResourceClaim claim, RequestResolver classes) {
        List<String> paths = new ArrayList<>();
        List<DeviceRequest> requests = claim.getSpec().getDevices().getRequests();
        for (int i = 0; i < requests.size(); i++) {
            List<Alternative> asks = Alternative.alternatives(requests.get(i));
            for (int j = 0; j < asks.size(); j++) {
                Alternative ask = asks.get(j);
                if (!ask.adminAccess() && SEATED.contains(classes.types(ask))) {
                    String within = requests.get(i).getExactly() == null ? "firstAvailable/" + j : "exactly";
                    paths.add("/spec/devices/requests/%d/%s".formatted(i, within));
                }
            }
        }
        return paths;
    }
}
