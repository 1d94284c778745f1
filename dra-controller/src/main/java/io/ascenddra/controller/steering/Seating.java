package io.ascenddra.controller.steering;

import io.ascenddra.api.claim.Ask;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.controller.demand.Classes;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequest;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Makes the shares of a pod that asks to be spread take seats, which only steering puts out. */
public final class Seating {
    private Seating() {}

    /** The requests and alternatives of a claim, as JSON, that could take a seat. */
    public static List<String> pathsOfShares(ResourceClaim claim, Classes classes) {
        List<String> paths = new ArrayList<>();
        List<DeviceRequest> requests = claim.getSpec().getDevices().getRequests();
        for (int i = 0; i < requests.size(); i++) {
            List<Ask> asks = Ask.alternatives(requests.get(i));
            for (int j = 0; j < asks.size(); j++) {
                Ask ask = asks.get(j);
                if (!ask.adminAccess()
                        && !ask.capacities().isEmpty()
                        && classes.types(ask).equals(Set.of(DeviceType.SHARE))) {
                    String within = requests.get(i).getExactly() == null ? "firstAvailable/" + j : "exactly";
                    paths.add("/spec/devices/requests/%d/%s/capacity/requests".formatted(i, within));
                }
            }
        }
        return paths;
    }
}
