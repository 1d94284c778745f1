package io.ascenddra.controller.webhook;

import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.NpuClass;
import io.ascenddra.controller.quota.QuotaAdmission;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimSpec;

/** Applies the size limits, the class rules and the quotas to claims, and to the objects that claims come from. */
record ClaimValidator(ClaimLimitsValidator limits, ClassRulesValidator rules, QuotaAdmission quotas) {
    AdmissionResult validate(AdmissionRequest request) {
        switch (request.kind()) {
            case "DeviceClass" -> rules.checkClass(NpuClass.of(request.objectAs(DeviceClass.class)));
            case "ResourceClaimTemplate" -> checkSpec(request.claimSpec());
            case "Pod" -> quotas.admit(request.objectAs(Pod.class), request.dryRun());
            default -> validateClaim(request, request.objectAs(ResourceClaim.class));
        }
        return AdmissionResult.ALLOWED;
    }

    /** The chart sends no update but the one that allocates a claim. */
    private void validateClaim(AdmissionRequest request, ResourceClaim claim) {
        if (request.isUpdate()) {
            quotas.admitAllocation(NpuClaim.of(claim), request.dryRun());
        } else {
            // The quota comes last, so that a claim which is refused for another reason reserves nothing.
            checkSpec(claim.getSpec());
            quotas.admit(NpuClaim.of(claim), request.isByClaimController(), request.dryRun());
        }
    }

    private void checkSpec(ResourceClaimSpec spec) {
        limits.check(Demand.of(spec));
        rules.checkClaim(spec);
    }
}
