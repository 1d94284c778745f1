package io.ascenddra.plugin.cdi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.Driver;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.DeviceDetails;
import io.ascenddra.cdi.Mount;
import io.ascenddra.plugin.host.AtomicFiles;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.RequestEdits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The files of Kubernetes' device metadata convention, one for each request. They follow from the ledger, so they are not synced. */
public record MetadataFiles(Path folder, List<Chip> chips) {
    /** A reader takes the first document whose version it knows. */
    private static final List<String> VERSIONS = List.of("v1beta1", "v1alpha1");

    public void write(Entry entry) throws IOException {
        for (Map.Entry<String, RequestEdits> request : entry.edits().entrySet()) {
            RequestEdits.Metadata metadata = request.getValue().metadata();
            if (metadata != null) {
                Files.createDirectories(folder);
                Path file = file(entry, request.getKey());
                ObjectNode document = document(entry, request.getKey(), metadata);
                String text = VERSIONS.stream()
                        .map(version -> document.put("apiVersion", "metadata.resource.k8s.io/" + version) + "\n")
                        .collect(joining());
                AtomicFiles.write(file, folder.resolve("draft"), text.getBytes(UTF_8));
                Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("r--r--r--"));
            }
        }
    }

    /** Removes the files of every other claim. */
    public void keepOnly(List<Entry> entries) throws IOException {
        Set<String> uids = entries.stream().map(Entry::uid).collect(toSet());
        try (Stream<Path> files = Files.list(Files.createDirectories(folder))) {
            for (Path file : files.filter(
                            path -> !uids.contains(path.toFile().getName().split("\\.", 2)[0]))
                    .toList()) {
                Files.delete(file);
            }
        }
    }

    Mount mount(Entry entry, String request, RequestEdits.Metadata metadata) {
        String claim = metadata.podClaim() == null
                ? "resourceclaims/" + entry.name()
                : "resourceclaimtemplates/" + metadata.podClaim();
        return Mount.readOnly(
                file(entry, request).toString(),
                "/var%s/%s/%s/%s-metadata.json".formatted(RequestEdits.Metadata.FOLDER, claim, request, Driver.NAME));
    }

    private ObjectNode document(Entry entry, String request, RequestEdits.Metadata metadata) {
        ObjectNode document = JsonMapper.shared().createObjectNode().put("kind", "DeviceMetadata");
        document.putObject("metadata")
                .put("namespace", entry.namespace())
                .put("name", entry.name())
                .put("uid", entry.uid())
                .put("generation", 1);
        Optional.ofNullable(metadata.podClaim()).ifPresent(name -> document.put("podClaimName", name));
        ArrayNode devices =
                document.putArray("requests").addObject().put("name", request).putArray("devices");
        for (Entry.Item item : entry.items()) {
            if (item.request().equals(request)) {
                ObjectNode attributes = devices.addObject()
                        .put("driver", Driver.NAME)
                        .put("pool", item.pool())
                        .put("name", item.device())
                        .putObject("attributes");
                chips.stream()
                        .filter(chip -> chip.index() == item.grant().chip())
                        .forEach(chip -> DeviceDetails.of(entry.describe(item), chip)
                                .forEach((name, value) -> attributes
                                        .putObject(name)
                                        .putPOJO(value instanceof Number ? "int" : "string", value)));
            }
        }
        return document;
    }

    private Path file(Entry entry, String request) {
        return folder.resolve(entry.uid() + "." + request + ".json");
    }
}
