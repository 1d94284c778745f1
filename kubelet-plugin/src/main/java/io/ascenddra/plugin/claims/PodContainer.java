package io.ascenddra.plugin.claims;

import static java.util.stream.Collectors.toMap;

import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.device.DeviceName;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A container of the pod for which a claim is prepared.
 *
 * @param finishesFirst true for an init container that is not a sidecar: it exits before the next container starts
 */
record PodContainer(Container spec, boolean finishesFirst, boolean inUserNamespace, List<Reference> references) {

    /** A claim that the container uses, by the ResourceClaim's real name. Without a request, it uses all of them. Other pods may use it too, unless it was {@code madeForPod}. */
    record Reference(String claim, @Nullable String request, boolean madeForPod) {}

    /** In the order in which they start. */
    static List<PodContainer> of(Pod pod) {
        List<Container> init = pod.getSpec().getInitContainers();
        return Stream.concat(init.stream(), pod.getSpec().getContainers().stream())
                .map(container -> new PodContainer(
                        container,
                        init.contains(container) && !"Always".equals(container.getRestartPolicy()),
                        Boolean.FALSE.equals(pod.getSpec().getHostUsers()),
                        Stream.concat(declared(pod, container), extended(pod, container))
                                .toList()))
                .toList();
    }

    String name() {
        return spec.getName();
    }

    boolean privileged() {
        return spec.getSecurityContext() != null
                && Boolean.TRUE.equals(spec.getSecurityContext().getPrivileged());
    }

    boolean takes(String claim, String request) {
        return references.stream()
                .anyMatch(used -> used.claim.equals(claim)
                        && (used.request == null || used.request.isEmpty() || used.request.equals(request)));
    }

    /** The devices that it gets, by claim. */
    Map<String, List<DeviceRequestAllocationResult>> devices(
            Function<String, List<DeviceRequestAllocationResult>> resultsOf) {
        return references.stream()
                .map(Reference::claim)
                .distinct()
                .collect(toMap(
                        claim -> claim,
                        claim -> resultsOf.apply(claim).stream()
                                .filter(result -> takes(claim, Claims.mainRequest(result)))
                                .toList()));
    }

    /** The physical ids of its devices' chips, in ascending order. */
    List<Integer> chips(Function<String, List<DeviceRequestAllocationResult>> resultsOf) {
        return devices(resultsOf).values().stream()
                .flatMap(List::stream)
                .flatMap(result -> DeviceName.parse(result.getDevice()).stream())
                .map(DeviceName::chip)
                .distinct()
                .sorted()
                .toList();
    }

    /** Whether one of its volumes is mounted at the file, or at the file's folder. */
    boolean mounts(String file) {
        return spec.getVolumeMounts().stream()
                .anyMatch(mount -> Path.of(file)
                        .startsWith(Path.of("/", mount.getMountPath()).normalize()));
    }

    boolean sets(String name) {
        return spec.getEnv().stream().anyMatch(variable -> name.equals(variable.getName()));
    }

    /** The literal value that its spec gives the variable. */
    Optional<String> variable(String name) {
        return spec.getEnv().stream()
                .filter(variable -> name.equals(variable.getName()))
                .reduce((earlier, later) -> later)
                .map(EnvVar::getValue);
    }

    private static Stream<Reference> declared(Pod pod, Container container) {
        return Stream.ofNullable(container.getResources())
                .flatMap(resources -> resources.getClaims().stream())
                .flatMap(used -> pod.getSpec().getResourceClaims().stream()
                        .filter(declared -> declared.getName().equals(used.getName()))
                        .flatMap(declared -> Claims.nameOf(pod, declared).stream()
                                .map(name -> new Reference(
                                        name, used.getRequest(), declared.getResourceClaimName() == null))));
    }

    /** The claim that the scheduler made for the pod's extended resources. */
    private static Stream<Reference> extended(Pod pod, Container container) {
        return Stream.ofNullable(pod.getStatus())
                .flatMap(status -> Stream.ofNullable(status.getExtendedResourceClaimStatus()))
                .flatMap(claim -> claim.getRequestMappings().stream()
                        .filter(mapping -> container.getName().equals(mapping.getContainerName()))
                        .map(mapping -> new Reference(claim.getResourceClaimName(), mapping.getRequestName(), true)));
    }
}
