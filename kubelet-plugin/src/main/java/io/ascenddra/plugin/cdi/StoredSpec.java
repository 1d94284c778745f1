package io.ascenddra.plugin.cdi;

import io.ascenddra.plugin.shares.Shims;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What a claim's CDI spec shows of its lost ledger entry. Its containers were made from this spec. */
public record StoredSpec(String uid, JsonNode spec) {
    private static final Pattern VNPU_NODE = Pattern.compile(".*/vdavinci(\\d{1,6})");

    /** A missing or damaged spec shows nothing. */
    public static StoredSpec read(SpecDirectory directory, String uid) throws IOException {
        try {
            return new StoredSpec(uid, JsonMapper.shared().readTree(directory.read(ClaimSpecs.fileName(uid))));
        } catch (JacksonException e) {
            return new StoredSpec(uid, JsonMapper.shared().missingNode());
        }
    }

    public Optional<Integer> vnpuId(int item) {
        return spec.path("devices")
                .valueStream()
                .filter(device -> device.path("name").asString("").equals(ClaimSpecs.deviceName(uid, item, 0)))
                .flatMap(StoredSpec::vnpuIdsIn)
                .findFirst();
    }

    public Stream<Integer> vnpuIds() {
        return vnpuIdsIn(spec);
    }

    /** The host's folder with the shim that its shares load: {@code <stateDir>/shims/<hash>}. */
    public Optional<Path> shimFolder() {
        return spec.findValuesAsString("hostPath").stream()
                .filter(path -> path.endsWith("/" + Shims.LIBRARY))
                .flatMap(path -> Stream.ofNullable(Path.of(path).getParent()))
                .findFirst();
    }

    private static Stream<Integer> vnpuIdsIn(JsonNode part) {
        return part.findValuesAsString("hostPath").stream()
                .map(VNPU_NODE::matcher)
                .filter(Matcher::matches)
                .map(node -> Integer.valueOf(node.group(1)));
    }
}
