package io.ascenddra.controller.quota;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.api.Driver;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptions;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Listable;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Keeps each namespace's reservations in a Lease of the driver's namespace, where no team can change them. In the
 * ResourceQuota itself, these writes would make Kubernetes' own quota checks fail with conflicts.
 */
record LeaseReservationStore(
        KubernetesClient client, String driverNamespace, Supplier<ClaimUsageCalculator> calculators)
        implements ReservationStore {
    /** Larger than an informer's, since a request waits for the whole list. */
    private static final long PAGE = 50;

    private static final String RESERVATIONS = Driver.NAME + "/reservations";

    @Override
    public Snapshot read(String namespace) {
        Lease lease = client.leases()
                .inNamespace(driverNamespace)
                .withName(nameFor(namespace))
                .get();
        return lease == null
                ? new Snapshot(null, List.of())
                : new Snapshot(
                        lease.getMetadata().getResourceVersion(),
                        ReservationFormat.read(
                                lease.getMetadata().getAnnotations().getOrDefault(RESERVATIONS, "{}")));
    }

    @Override
    public boolean write(String namespace, Snapshot snapshot) {
        Lease lease = new LeaseBuilder()
                .withNewMetadata()
                .withNamespace(driverNamespace)
                .withName(nameFor(namespace))
                .withResourceVersion(snapshot.version())
                .addToAnnotations(RESERVATIONS, ReservationFormat.write(snapshot.reservations()))
                .endMetadata()
                .build();
        try {
            if (snapshot.version() == null) {
                client.resource(lease).create();
            } else {
                client.resource(lease).update();
            }
            return true;
        } catch (KubernetesClientException e) {
            if (e.getCode() == HttpURLConnection.HTTP_CONFLICT) {
                return false;
            }
            throw e;
        }
    }

    @Override
    public List<Charge> stored(String namespace, List<QuotaLimit> limits) {
        List<Charge> charges = new ArrayList<>();
        if (!limits.stream().allMatch(QuotaLimit::isLegacy)) {
            ClaimUsageCalculator calculator = calculators.get();
            forEach(client.resources(ResourceClaim.class).inNamespace(namespace), stored -> {
                NpuClaim claim = NpuClaim.of(stored);
                charges.add(Charge.ofClaim(
                        claim,
                        calculator.of(claim).plus(calculator.allocatedTo(claim).asAllocated())));
            });
        }
        if (limits.stream().anyMatch(QuotaLimit::isLegacy)) {
            forEach(client.pods().inNamespace(namespace), pod -> charges.add(Charge.ofLegacyResources(pod)));
        }
        return charges;
    }

    /** For a namespace that no longer has a limit. */
    void close(String namespace) {
        client.leases()
                .inNamespace(driverNamespace)
                .withName(nameFor(namespace))
                .delete();
    }

    /** All pages of one list come from one consistent snapshot. */
    private static <T extends HasMetadata> void forEach(
            Listable<? extends KubernetesResourceList<T>> source, Consumer<T> action) {
        ListOptions page = new ListOptionsBuilder().withLimit(PAGE).build();
        do {
            KubernetesResourceList<T> list = source.list(page);
            list.getItems().forEach(action);
            page.setContinue(requireNonNullElse(list.getMetadata().getContinue(), ""));
        } while (!page.getContinue().isEmpty());
    }

    private static String nameFor(String namespace) {
        return "quota-" + namespace;
    }
}
