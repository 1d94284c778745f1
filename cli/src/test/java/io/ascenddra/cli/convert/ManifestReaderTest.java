package io.ascenddra.cli.convert;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManifestReaderTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            [y, N, yes, Off, 'y', yEs]             | [true,false,true,false,"y","yEs"]
            [0644, 0o644, 0x1F, 0b11, 1_000, -010] | [420,420,31,3,1000,-8]
            [0.5, .5, 1.10, 089]                   | [0.5,0.5,1.10,89]
            [12:30, 2026-03-01, 1.2.3, 8Gi, 1e999] | ["12:30","2026-03-01","1.2.3","8Gi","1e999"]
            [~, null, 'null', <<]                  | [null,null,"null","<<"]
            [!!str 1, !Ref x, !!binary aGk=]       | ["1","x","hi"]
            {<<: [{a: 1}, {a: 2, b: 2}], b: 3}     | {"a":1,"b":3}
            """)
    void yamlMeansWhatItMeansToKubernetes(String yaml, String json) {
        assertThat(parse("value: " + yaml).get(0).object().get("value")).hasToString(json);
    }

    @Test
    void eachDocumentKeepsItsOwnText() {
        assertThat(parse("# head\r\n---\r\n# 😀\r\na: |\r\n  ---\r\n# tail\r\n---\r\n--- {b: 1}\r\n...\r\n# end"))
                .map(document -> document.text().strip())
                .containsExactly("# head", "# 😀\na: |\n  ---\n# tail", "{b: 1}", "# end");
    }

    @Test
    void jsonKeepsTheEscapesThatYamlLacks() {
        assertThat(parse("\t{\"image\": \"a\\/b\"}")
                        .get(0)
                        .object()
                        .path("image")
                        .asString())
                .isEqualTo("a/b");
    }

    @Test
    void yamlThatStartsLikeJsonIsRefusedWithARemedyThatWorks() {
        String text = "{\"a\": 1}\n---\nb: 2\n";
        assertThatThrownBy(() -> parse(text)).hasMessageContainingAll("not valid JSON at line 2", "a line of ---");
        assertThat(parse("---\n" + text)).hasSize(2);
    }

    @Test
    void aTemplateIsRefusedWithTheAdviceToRenderIt() {
        for (String text : List.of("name: {{ .Release.Name }}", "a: 1\n{% if b %}\nc: 1")) {
            assertThatThrownBy(() -> parse(text)).hasMessageContaining("convert what Helm or Jinja renders");
        }
        assertThatThrownBy(() -> parse("a: [")).hasMessageNotContaining("Helm");
    }

    @Test
    void anotherEncodingIsRefused(@TempDir Path folder) throws IOException {
        Path file = Files.write(folder.resolve("in.yaml"), "name: café\n".getBytes(ISO_8859_1));
        assertThatThrownBy(() -> ManifestReader.read(file.toString())).hasMessageContaining("save it as UTF-8");
    }

    @Test
    void aliasesCannotMultiplyTheSizeOfAFile() {
        String document = "---\na: &a " + "x".repeat(100_000) + "\nb: [" + "*a, ".repeat(100) + "]\n";
        assertThat(parse(document)).hasSize(1);
        assertThatThrownBy(() -> parse(document.repeat(5))).hasMessageContaining("check its aliases");
    }

    @Test
    void anOverlongLineIsRefused() {
        assertThatThrownBy(() -> parse("a: " + "x".repeat(30 << 20))).hasMessageContaining("longer than 1.5Mi");
    }

    private static List<Document> parse(String text) {
        return ManifestReader.parse("in.yaml", text);
    }
}
