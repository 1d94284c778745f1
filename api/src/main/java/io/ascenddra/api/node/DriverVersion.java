package io.ascenddra.api.node;

import static java.util.Objects.requireNonNullElse;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The version of the host's driver, which the vendor writes like {@code 25.5.0} or {@code 24.1.rc2.b010}. */
public record DriverVersion(int major, int minor, int patch, String preRelease) {
    private static final Pattern FORM =
            Pattern.compile("v?(\\d{1,6})\\.(\\d{1,6})(?:\\.(\\d{1,6}))?[.-]?(rc\\d{1,6})?");

    /** Text that is not a version gives 0.0.0-unknown, which is older than every release. */
    public static DriverVersion parse(String text) {
        Matcher parts = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
        if (!parts.lookingAt()) {
            return new DriverVersion(0, 0, 0, "unknown");
        }
        return new DriverVersion(
                Integer.parseInt(parts.group(1)),
                Integer.parseInt(parts.group(2)),
                Integer.parseInt(requireNonNullElse(parts.group(3), "0")),
                requireNonNullElse(parts.group(4), ""));
    }

    public boolean hasShareFlag() {
        return isAtLeast("25.5");
    }

    /** Compares the major and minor versions only, because the vendor ships release candidates. */
    public boolean isAtLeast(String release) {
        DriverVersion other = parse(release);
        return major > other.major || (major == other.major && minor >= other.minor);
    }

    public String semver() {
        return major + "." + minor + "." + patch + (preRelease.isEmpty() ? "" : "-" + preRelease);
    }
}
