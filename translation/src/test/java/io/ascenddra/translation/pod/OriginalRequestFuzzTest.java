package io.ascenddra.translation.pod;

import static io.ascenddra.api.Fuzz.resultOrRefusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fuzz;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

class OriginalRequestFuzzTest {
    private static final String SAMPLE = """
            {"version":1,"containers":{"a":{"huawei.com/npu":1,"huawei.com/npu-memory":8192}},"written":{"a":{"huawei.com/npu":1}}}""";

    @Provide
    Arbitrary<String> annotations() {
        ObjectNode tree = (ObjectNode) JsonMapper.shared().readTree(SAMPLE);
        return Arbitraries.oneOf(
                Fuzz.mutatedText(SAMPLE), Fuzz.mutatedJson(List.of(tree)).map(ObjectNode::toString));
    }

    @Property(seed = "1", tries = 3000)
    void anAnnotationIsRefusedOrRoundTrips(@ForAll("annotations") String text) {
        resultOrRefusal(() -> OriginalRequest.parse(text))
                .ifPresent(request ->
                        assertThat(OriginalRequest.parse(request.text())).isEqualTo(request));
    }
}
