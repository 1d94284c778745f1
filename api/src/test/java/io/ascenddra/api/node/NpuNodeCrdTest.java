package io.ascenddra.api.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.input.StrictReader;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/**
 * Checks the chart's CRD against the Java types. The CRD is not generated: fabric8's generator sorts the printer
 * columns by path, adds a status subresource and a spec, and offers no setting for any of these.
 */
class NpuNodeCrdTest {
    private static final Map<Class<?>, String> SCALAR_TYPES = Map.of(
            String.class,
            "string",
            Bytes.class,
            "string",
            int.class,
            "integer",
            Integer.class,
            "integer",
            long.class,
            "integer",
            boolean.class,
            "boolean");

    private static JsonNode crd;
    private static JsonNode version;
    private static JsonNode schema;

    @BeforeAll
    static void readCrd() throws IOException {
        crd = StrictReader.parse(
                Files.readAllBytes(Path.of(System.getProperty("checkout"), "deploy/chart/definitions/npunodes.yaml")));
        version = crd.at("/spec/versions/0");
        schema = version.at("/schema/openAPIV3Schema");
    }

    @Test
    void theNamesAreThoseThatTheClientUses() {
        assertThat(crd.at("/metadata/name").asString()).isEqualTo(HasMetadata.getFullResourceName(NpuNode.class));
        assertThat(crd.at("/spec/group").asString()).isEqualTo(HasMetadata.getGroup(NpuNode.class));
        assertThat(crd.at("/spec/names/kind").asString()).isEqualTo(HasMetadata.getKind(NpuNode.class));
        assertThat(crd.at("/spec/scope").asString()).isEqualTo(new NpuNode().getScope());
        assertThat(version.path("name").asString()).isEqualTo(HasMetadata.getVersion(NpuNode.class));
    }

    /** The plugin writes the whole object. With a status subresource, the API server would drop its status. */
    @Test
    void thereIsNoStatusSubresource() {
        assertThat(version.propertyNames()).contains("schema").doesNotContain("subresources");
    }

    /** The API server silently prunes a field that the CRD lacks. */
    @Test
    void theSchemaHasTheFieldsTypesAndEnumValuesOfTheRecords() {
        assertDescribes(schema.at("/properties/status"), NodeReport.class, "status");
    }

    @Test
    void eachPrinterColumnShowsAFieldOfItsType() {
        assertThat(version.path("additionalPrinterColumns").values())
                .filteredOn(column -> !column.path("name").asString().equals("Age"))
                .isNotEmpty()
                .allSatisfy(column -> {
                    String pointer = column.path("jsonPath").asString().replace(".", "/properties/");
                    assertThat(schema.at(pointer + "/type")).as(pointer).isEqualTo(column.path("type"));
                });
    }

    private static void assertDescribes(JsonNode described, Type type, String path) {
        String actual = described.path("type").asString("");
        if (type instanceof ParameterizedType list) {
            assertThat(actual).as(path).isEqualTo("array");
            assertDescribes(described.path("items"), list.getActualTypeArguments()[0], path + "[]");
            return;
        }
        Class<?> javaClass = (Class<?>) type;
        if (javaClass.isEnum()) {
            assertThat(described.path("enum").values())
                    .as("the values of %s", path)
                    .containsExactlyInAnyOrderElementsOf(Stream.of(javaClass.getEnumConstants())
                            .map(StrictReader::tree)
                            .toList());
        } else if (SCALAR_TYPES.containsKey(javaClass)) {
            assertThat(actual).as(path).isEqualTo(SCALAR_TYPES.get(javaClass));
        } else {
            assertThat(actual).as(path).isEqualTo("object");
            assertDescribesFields(described, List.of(javaClass.getRecordComponents()), path);
        }
    }

    private static void assertDescribesFields(JsonNode described, List<RecordComponent> fields, String path) {
        assertThat(described.path("properties").propertyNames())
                .as("the properties of %s in deploy/chart/definitions/npunodes.yaml", path)
                .containsExactlyInAnyOrderElementsOf(
                        fields.stream().map(RecordComponent::getName).toList());
        assertThat(described.path("required").valueStream().map(JsonNode::asString))
                .as("the required properties of %s, which are those that are not @Nullable", path)
                .containsExactlyInAnyOrderElementsOf(fields.stream()
                        .filter(field -> !field.getAnnotatedType().isAnnotationPresent(Nullable.class))
                        .map(RecordComponent::getName)
                        .toList());
        fields.forEach(field -> assertDescribes(
                described.path("properties").path(field.getName()),
                field.getGenericType(),
                path + "." + field.getName()));
    }
}
