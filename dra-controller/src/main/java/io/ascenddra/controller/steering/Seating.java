package io.ascenddra.controller.steering;

import io.ascenddra.api.claim.Ask;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.controller.demand.Classes;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequest;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Makes the shares and vNPUs of a pod that asks to be spread take seats, which only steering puts out. */
public final class Seating {
    private static final Set<Set<DeviceType>> SEATED = Set.of(Set.of(DeviceType.SHARE), Set.of(DeviceType.PARTITION));

    private Seating() {}

    /** Where in a claim's JSON the requests and alternatives are that could take a seat. */
    public static List<String> paths(ResourceClaim claim, Classes classes) {
        List<String> paths = new ArrayList<>();
        List<DeviceRequest> requests = claim.getSpec().getDevices().getRequests();
        for (int i = 0; i < requests.size(); i++) {
            List<Ask> asks = Ask.alternatives(requests.get(i));
            for (int j = 0; j < asks.size(); j++) {
                Ask ask = asks.get(j);
                if (!ask.adminAccess() && SEATED.contains(classes.types(ask))) {
                    String within = requests.get(i).getExactly() == null ? "firstAvailable/" + j : "exactly";
                    paths.add("/spec/devices/requests/%d/%s".formatted(i, within));
                }
            }
        }
        return paths;
    }
}
