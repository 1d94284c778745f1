package io.ascenddra.controller.extender;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.ascenddra.api.RefusedException;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import tools.jackson.core.JacksonException;

class ExtenderArgsReaderFuzzTest {
    @Property(tries = 2000, seed = "1")
    void aDamagedRequestIsReadOrRefused(@ForAll Random random) {
        String[] tokens = """
        { "Pod" : { "metadata" : { "name" : "p" , "annotations" : { "a" : "b" } } , "spec" : { "resourceClaims" : [ { "name" : "n" } ] } } ,
        "NodeNames" : [ "a" ] , "Nodes" : { "items" : [ { "metadata" : { "name" : "b" } } ] } , "nodes" : [ { "Name" : "c" } ] }""".split("\\s+", -1);
        List<String> replacements = List.of("", "null", "1", "[", "]", "{", "}", "[]", "{}", "\"\"", "\"task\"");
        for (int i = random.nextInt(3); i >= 0; i--) {
            tokens[random.nextInt(tokens.length)] = replacements.get(random.nextInt(replacements.size()));
        }
        byte[] body = String.join(" ", tokens).getBytes(UTF_8);

        assertThat(catchThrowable(() -> ExtenderArgsReader.read(new ByteArrayInputStream(body))))
                .satisfiesAnyOf(
                        failure -> assertThat(failure).isNull(),
                        failure -> assertThat(failure).isInstanceOfAny(JacksonException.class, RefusedException.class));
    }
}
