package io.ascenddra.allocation.device;

import com.github.zafarkhaja.semver.Version;

/** The version of a Kubernetes program, as it reports it: {@code v1.35.2}, or {@code v1.35.2-eks-1} from a vendor. */
public record KubernetesVersion(String gitVersion) {
    /** The range is like {@code >=1.34.0 && <1.36.2}. A vendor's suffix is no pre-release, so it is ignored. */
    public boolean satisfies(String range) {
        return Version.tryParse(gitVersion.replaceFirst("^v", "").split("[-+]", 2)[0], false)
                .filter(version -> version.satisfies(range))
                .isPresent();
    }

    @Override
    public String toString() {
        return gitVersion;
    }
}
