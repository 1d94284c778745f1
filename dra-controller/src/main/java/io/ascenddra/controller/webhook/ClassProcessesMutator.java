package io.ascenddra.controller.webhook;

import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.DeviceParameters;
import io.ascenddra.api.claim.ClassRules;
import io.ascenddra.api.device.Capacity;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Gives a share that requests no processes the minimum of its class, since a DeviceClass cannot request capacity. */
record ClassProcessesMutator(RequestResolver resolver) {
    AdmissionResult claim(AdmissionRequest request) {
        JsonNode changed = request.object().deepCopy();
        for (JsonNode entry : changed.at("/spec/devices/requests")) {
            addProcesses(entry.path("exactly"));
            entry.path("firstAvailable").forEach(this::addProcesses);
        }
        return new AdmissionResult(changed, List.of());
    }

    private void addProcesses(JsonNode alternative) {
        if (alternative.at("/capacity/requests").has(Capacity.PROCESSES)
                || alternative.path("adminAccess").asBoolean(false)) {
            return;
        }
        Optional.ofNullable(resolver.classes()
                        .get(alternative.path("deviceClassName").asString("")))
                .filter(ClassRulesValidator::hasRules)
                .flatMap(deviceClass ->
                        DeviceParameters.of(deviceClass.configs()).rules())
                .flatMap(ClassRules::leastProcesses)
                .ifPresent(least ->
                        alternative.withObject("/capacity/requests").put(Capacity.PROCESSES, least.toString()));
    }
}
