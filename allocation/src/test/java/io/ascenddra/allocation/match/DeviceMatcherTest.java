package io.ascenddra.allocation.match;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.KubernetesVersion;
import io.ascenddra.allocation.device.NodeDevice;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.NodeInfo;
import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.allocation.selector.Match;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NodeReport;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeviceMatcherTest {
    private static final DeviceMatcher MATCHER = new DeviceMatcher();

    private static NodeDevice card(String driverVersion) {
        return card(driverVersion, Fixtures.chips(1, "910B4"));
    }

    private static NodeDevice card(String driverVersion, List<Chip> chips) {
        NodeReport report = new NodeReport(
                NodeReport.Phase.SERVING,
                null,
                null,
                driverVersion,
                NodeReport.Summary.NONE,
                chips,
                List.of(),
                List.of());
        NodeState node = NodeState.of(
                new NodeInfo("n", "n", Map.of(), List.of(), Map.of(), null),
                report,
                pod -> true,
                Set.of(),
                List.of(),
                List.of());
        return NodeDevices.of(
                        node, Fixtures.DEFAULTS, new ClusterFeatures(true, true, new KubernetesVersion("v1.37.2")))
                .devices(DeviceType.CARD)
                .get(0);
    }

    private static List<String> selector(String expression) {
        return List.of(expression
                .replaceAll("\\bA\\b", "device.attributes['npu.ascend-dra.io']")
                .replaceAll("\\bC\\b", "device.capacity['npu.ascend-dra.io']"));
    }

    private static Match select(String expression, NodeDevice device) {
        return MATCHER.select(selector(expression), device, DeviceKnowledge.EXACT, new CostBudget());
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '"', textBlock = """
            A.model in ['910B3', '910B2']                                    => NO
            A.model.lowerAscii().startsWith('910b')                          => YES
            A.model.replace('B', '-') == '910-4'                             => YES
            A.index > 0                                                      => NO
            cel.bind(npu, A, npu.linkGroup == 1)                             => NO
            A.driverVersion.isLessThan(semver('25.5.0'))                     => NO
            A.driverVersion.isGreaterThan(semver('25.10.0'))                 => NO
            A.driverVersion.major() == 25 && A.driverVersion == semver('25.5.0') => YES
            C.memory.compareTo(quantity('28Gi')) >= 0                        => YES
            C.memory.compareTo(quantity('60Gi')) >= 0                        => NO
            C.memory.sub(quantity('4Gi')) == quantity('24576Mi')             => YES
            device.attributes['resource.kubernetes.io'].pcieRoot == 'pci0:1' => NO
            has(A.model) && !has(A.template) && 'uuid' in A                  => YES
            A.?template.orValue('none') == 'none'                            => YES
            has(device.attributes['gpu.example.com'].model)                  => NO
            A.template == 'vir02'                                            => FAILS
            A.template == 'vir02' || A.index == 0                            => YES
            A.model.matches('^310P[0-9]{1,2}')                               => NO
            A.uuid.matches('(?i)^[B-Z]{4}-[0-9]{1,8}$')                      => YES
            A.model.matches('((a{1000}){1000})' + '{1000}')                  => TOO_COSTLY
            A.model.matches('(a?a?a?a?a?a?a?a?a?a?a?a?a?a?a?a?a?a?a?a?){1000}') => TOO_COSTLY
            A.model.matches('(a?a?a?a?a?a?a?a?a?a?){100}')                   => YES
            A.model.matches('(?i)[a-ᲀ]')                                     => TOO_COSTLY
            A.model.matches(r'(?i:[a-\\x{1C80}])')                            => TOO_COSTLY
            C.memory.isGreaterThan(quantity('1e999999999'))                  => NO
            format.dns1123Label().validate(A.model).hasValue()               => UNSUPPORTED
            type(A.index) == int && A.model.substring(1, 3).indexOf('0') == 1 => YES
            [1, 2].transformMap(i, v, v)[0] == 1 && optional.of(1).hasValue() => YES
            sets.contains([0], [A.index]) => UNSUPPORTED
            device.driver == 'gpu.example.com' && sets.contains([0], [1])    => NO
            isURL(A.model) && device.driver == 'gpu.example.com'             => NO
            device.driver == 'gpu.example.com' && A.model.split('').join() == '' => NO
            A.index == 0 && sets.contains([0], [1])                          => UNSUPPORTED
            A.template == 'vir02' || sets.contains([0], [0])                 => UNSUPPORTED
            aVariableOfTomorrow.model == 1                                   => UNSUPPORTED
            has(aVariableOfTomorrow.model)                                   => UNSUPPORTED
            aVariableOfTomorrow.?model.hasValue()                            => UNSUPPORTED
            aVariableOfTomorrow.enabled                                      => UNSUPPORTED
            ![1].all(x, sets.contains([x], [2]))                             => UNSUPPORTED
            format.named('a').orValue(false)                                 => UNSUPPORTED
            aFunctionOfTomorrow(A.model)                                     => UNSUPPORTED
            C.memory.isLessThan(quantity('not a quantity'))                  => UNSUPPORTED
            C.seats.isGreaterThan(quantity('0'))                             => MAYBE
            """)
    void selectorsAreEvaluatedAsInKubernetesOrLeftUndecided(String expression, Match expected) {
        assertThat(select(expression, card("25.5.0"))).isEqualTo(expected);
    }

    @Test
    void aPreReleaseComesBeforeItsReleaseAndAfterAnEarlierOne() {
        NodeDevice card = card("24.1.rc2");

        assertThat(select("A.driverVersion.isLessThan(semver('24.1.0'))", card)).isEqualTo(Match.YES);
        assertThat(select("A.driverVersion.isGreaterThan(semver('24.1.0-rc1'))", card))
                .isEqualTo(Match.YES);
        assertThat(select("A.driverVersion == semver('24.1.0-rc2')", card)).isEqualTo(Match.YES);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '"', textBlock = """
            has(A.model)                                               => card partition share
            has(A.template)                                            => partition
            A.type == 'card' && A.model == 'x'                         => card
            A.type == 'card' || A.model == 'x'                         => card partition share
            A.index == 0 ? A.type == 'card' : false                    => card partition share
            !has(device.attributes['resource.kubernetes.io'].pcieRoot) => card partition share
            has(device.attributes['resource.kubernetes.io'].pcieRoot)  => card partition share
            has(A.superPodId) && A.superPodId == 7                     => card partition share
            !has(A.sdid)                                               => card partition share
            A.?model.orValue('') == '910B4'                            => card partition share
            A.exists(name, value, value == '910B4')                    => card partition share
            [A] != [{'type': 'card'}]                                  => card partition share
            has(C.aiCores)                                             => card partition
            device.allowMultipleAllocations                            => share
            device.driver == 'gpu.example.com'                         => ""
            device.attributes['gpu.example.com'].type == 'gpu'         => ""
            """)
    void noTypeIsRuledOutByWhatIsNotKnownOfItsDevices(String expression, String types) {
        assertThat(MATCHER.typesSelectedBy(selector(expression), new CostBudget()).stream()
                        .sorted()
                        .map(DeviceType::toString)
                        .collect(joining(" ")))
                .isEqualTo(types);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '"', textBlock = """
            'aaaa' => v + v
            b'aa'  => v + v
            [1]    => v + v
            [1]    => [v, v]
            {1: 1} => {1: v, 2: v}
            'aaaa' => v.replace('', v)
            """)
    @Timeout(60)
    void aValueThatKeepsDoublingIsStopped(String start, String step) {
        String expression = "v == v";
        for (int i = 0; i < 30; i++) {
            expression = "cel.bind(v, dyn(%s), %s)".formatted(step, expression);
        }

        assertThat(select("cel.bind(v, dyn(%s), %s)".formatted(start, expression), card("25.5.0")))
                .isEqualTo(Match.TOO_COSTLY);
    }

    @Test
    @Timeout(60)
    void nestedLoopsAreStopped() {
        String list = IntStream.range(0, 100).boxed().toList().toString();

        assertThat(select("%1$s.all(a, %1$s.all(b, %1$s.all(c, %1$s.all(d, true))))".formatted(list), card("25.5.0")))
                .isEqualTo(Match.TOO_COSTLY);
    }

    @Test
    void theLongestListOfDieIdsThatTranslationWritesIsWithinTheLimits() {
        String ids = IntStream.range(0, 64)
                .mapToObj(i -> "'%064d'".formatted(i))
                .toList()
                .toString();

        assertThat(select("!(A.uuid in %1$s) && %1$s.all(id, id != A.uuid)".formatted(ids), card("25.5.0")))
                .isEqualTo(Match.YES);
    }

    /** Each of these multiplies the work of a parser, a type checker or an evaluator at every step. */
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '"', textBlock = """
        [1]            => %s.map(a, {a: a})
        [1]            => %s.map(a, [a, a])
        optional.of(1) => %s.optMap(a, a)
        optional.of(1) => %s.optFlatMap(a, optional.of(a))
        1              => (%s)
        true           => (%s ? true : false)
        1              => [[%s]]
        1              => -(%s)
        """)
    @Timeout(60)
    void aLongChainGivesAResult(String start, String step) {
        String expression = start;
        for (int i = 0; i < 200; i++) {
            expression = step.formatted(expression);
            if (i % 20 == 19) {
                assertThat(select("dyn(%s) != null".formatted(expression), card("25.5.0")))
                        .isIn(Match.YES, Match.TOO_COSTLY, Match.UNSUPPORTED);
            }
        }
    }

    @Test
    void aPlaceInASuperPodIsKnownOfADeviceButNotOfOtherNodesOfItsKind() {
        NodeDevice card = card("25.5.0", Fixtures.inSuperPod(Fixtures.chips(1, "A3"), 7, 3));

        assertThat(select("A.superPodId == 7 && A.serverIndex == 3 && A.sdid == 12582912", card))
                .isEqualTo(Match.YES);
        assertThat(select("A.superPodId == 8", card)).isEqualTo(Match.NO);
        assertThat(MATCHER.select(selector("A.superPodId == 8"), card, DeviceKnowledge.NODE_KIND, new CostBudget()))
                .isEqualTo(Match.MAYBE);
        assertThat(select("has(A.superPodId)", card("25.5.0"))).isEqualTo(Match.NO);
    }
}
