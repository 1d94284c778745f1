package io.ascenddra.controller.webhook;

import com.google.common.base.Suppliers;
import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.match.KnownDevices;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.NpuClass;
import io.ascenddra.controller.quota.QuotaAdmission;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimSpec;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Applies the size limits, the class rules and the quotas to claims, and to the objects that claims come from. */
record ClaimValidator(
        RequestResolver resolver,
        Supplier<KnownDevices> devices,
        Supplier<ClusterFeatures> features,
        boolean lending,
        QuotaAdmission quotas,
        Consumer<AdmissionRequest> podChecks) {
    AdmissionResult validate(AdmissionRequest request) {
        switch (request.kind()) {
            case "DeviceClass" ->
                new ClassRulesValidator(resolver).checkClass(NpuClass.of(request.objectAs(DeviceClass.class)));
            case "ResourceClaimTemplate" -> {
                ResourceClaimSpec spec = request.claimSpec();
                checkSize(checkSpec(spec, Demand.of(spec), devices));
            }
            case "Pod" -> {
                podChecks.accept(request);
                quotas.admit(request.objectAs(Pod.class), request.dryRun());
            }
            default -> validateClaim(request, request.objectAs(ResourceClaim.class));
        }
        return AdmissionResult.ALLOWED;
    }

    /** The chart sends no update but the one that allocates a claim. */
    private void validateClaim(AdmissionRequest request, ResourceClaim claim) {
        if (request.isUpdate()) {
            quotas.admitAllocation(NpuClaim.of(claim), request.dryRun());
        } else {
            Demand demand = Demand.of(claim);
            Supplier<KnownDevices> known = Suppliers.memoize(devices::get);
            // The quota comes last, so that a claim which is refused for another reason reserves nothing.
            Demand resolved = checkSpec(claim.getSpec(), demand, known);
            NpuClaim created = NpuClaim.of(claim, demand);
            // An extended resource has no size to drop.
            if (created.owner() == null
                    || !NpuClaim.EXTENDED_RESOURCES.equals(created.owner().podClaim())) {
                checkSize(resolved);
            }
            quotas.admit(created, resolved, known, request.isByClaimController(), request.dryRun());
        }
    }

    private void checkSize(Demand resolved) {
        if (!features.get().dynamic()) {
            FixedLayoutValidator.check(resolved);
        }
    }

    /** Returns the demand with its classes resolved. */
    private Demand checkSpec(ResourceClaimSpec spec, Demand demand, Supplier<KnownDevices> known) {
        Demand resolved = new ClaimLimitsValidator(resolver, known).check(demand);
        new SpareValidator(resolver, lending, features.get().dynamic()).checkClaim(spec, resolved);
        new ClassRulesValidator(resolver).checkClaim(spec, resolved);
        return resolved;
    }
}
