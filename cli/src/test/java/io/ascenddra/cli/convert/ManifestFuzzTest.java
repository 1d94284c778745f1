package io.ascenddra.cli.convert;

import static io.ascenddra.api.Fuzz.quickResultOrRefusal;
import static io.ascenddra.api.Fuzz.resultOrRefusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.Fuzz;
import io.ascenddra.translation.request.ClusterHardware;
import java.util.List;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

class ManifestFuzzTest {
    private static final String YAML = """
            # A comment.
            kind: Service
            data: {mode: 0644, ratio: 1.5, flag: yes, text: "a\\tb"}
            ---
            kind: Pod
            metadata: {name: web, annotations: {huawei.com/vnpu-mode: soft}}
            spec:
              containers:
                - name: main
                  args:
                    - |
                      echo
                  resources:
                    limits: &a {huawei.com/vnpu-number: 1}
                    requests: {<<: *a, cpu: 0.5}
            """;
    private static final String JSON = """
            {"kind": "List", "items": [{"spec": {"containers": [{"resources": {"limits": {"huawei.com/npu": 1}}}]}}]} {"a": 1.5}""";

    @Provide
    Arbitrary<String> files() {
        return Fuzz.mutatedText(YAML, YAML, JSON);
    }

    @Property(seed = "1", tries = 1000)
    void aFileIsRefusedOrItsOutputMeansTheSameWhenReadAgain(@ForAll("files") String text) {
        resultOrRefusal(() -> convert(text))
                .ifPresent(documents -> assertThat(
                                ManifestWriter.asJson(ManifestReader.parse("out", ManifestWriter.asYaml(documents))))
                        .isEqualTo(ManifestWriter.asJson(documents)));
    }

    @Provide
    Arbitrary<String> strings() {
        return Fuzz.mutatedText("", "no", "010", "<<", "a\nb\n", "12:30")
                .filter(text -> text.codePoints().noneMatch(c -> Character.getType(c) == Character.SURROGATE));
    }

    @Property(seed = "1", tries = 1000)
    void anyKeyAndStringSurvivesBeingWritten(@ForAll("strings") String key, @ForAll("strings") String value) {
        ObjectNode object = JsonMapper.shared().createObjectNode();
        object.putObject("data").put(key, value);
        String yaml = ManifestWriter.asYaml(List.of(new Document("in", object, null)));
        assertThat(ManifestReader.parse("out", yaml).get(0).object()).isEqualTo(object);
    }

    @Example
    void manyDocumentsAreReadQuickly() {
        assertThat(quickResultOrRefusal(
                        () -> convert("---\nkind: 😀\n".repeat(30_000)).size()))
                .hasValue(30_000);
    }

    private static List<Document> convert(String text) {
        Converter converter = new Converter(Fixtures.DEFAULTS, ClusterHardware.UNKNOWN, warning -> {});
        return ManifestReader.parse("in", text).stream()
                .flatMap(document -> converter.convert(document).stream())
                .toList();
    }
}
