package io.ascenddra.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Mutates valid input for the property tests of every module's parsers. */
public final class Fuzz {
    /** Linear work on the large inputs takes about a second, and quadratic work takes minutes. */
    private static final Duration TIME_LIMIT = Duration.ofSeconds(30);

    private static final List<String> FRAGMENTS = List.of(
            "",
            " ",
            "\t",
            "\n",
            "\r\n",
            "\0",
            "-",
            "+",
            ".",
            ",",
            ":",
            ": ",
            "_",
            "/",
            "%",
            "%s",
            "'",
            "\"",
            "\\",
            "#",
            "?",
            "[",
            "]",
            "{",
            "}",
            "&a ",
            "*a",
            "<<: ",
            "!",
            "!%",
            "!!int ",
            "!!float ",
            "!!set ",
            "|",
            "\n---\n",
            "\n...\n",
            "\"\\UFFFFFFFF\"",
            "~",
            "null",
            "y",
            "on",
            "0",
            "1",
            "-1",
            "0.5",
            "e",
            "E",
            "1e99",
            "1e999999999",
            "1e-999999999",
            "NaN",
            ".inf",
            "2147483648",
            "9".repeat(30),
            "Gi",
            "Ei",
            "k",
            "m",
            "T",
            "９",
            "İ",
            "中",
            "😀",
            "\u0085",
            "\u2028");

    private static final List<Object> SCALARS = List.of(
            0,
            1,
            2,
            8,
            50,
            100,
            -1,
            0.5,
            true,
            Integer.MAX_VALUE,
            Long.MIN_VALUE,
            Double.NaN,
            Double.POSITIVE_INFINITY,
            BigInteger.TEN.pow(400),
            new BigDecimal("1e999999999"),
            "a_".repeat(20_000) + "a");

    private Fuzz() {}

    /** Empty if the input was refused. Any other exception, or a refusal without a readable message, fails the test. */
    public static <T> Optional<T> resultOrRefusal(Supplier<T> parser) {
        try {
            return Optional.of(parser.get());
        } catch (RefusedException e) {
            assertThat(e.getMessage()).isNotBlank().hasSizeLessThan(5000);
            return Optional.empty();
        }
    }

    /** The same for a large input, on which the parser must not take quadratic time. */
    public static <T> Optional<T> quickResultOrRefusal(Supplier<T> parser) {
        return assertTimeoutPreemptively(TIME_LIMIT, () -> resultOrRefusal(parser));
    }

    /** One of the samples with up to three spans replaced. */
    public static Arbitrary<String> mutatedText(String... samples) {
        return Arbitraries.randomValue(random -> {
            StringBuilder text = new StringBuilder(pick(List.of(samples), random));
            for (int edits = random.nextInt(4); edits > 0; edits--) {
                int start = random.nextInt(text.length() + 1);
                text.replace(start, start + random.nextInt(3), pick(FRAGMENTS, random));
            }
            return text.toString();
        });
    }

    /** One of the samples with up to three values replaced, removed or repeated. */
    public static Arbitrary<ObjectNode> mutatedJson(List<ObjectNode> samples) {
        return Arbitraries.randomValue(random -> {
            ObjectNode root = pick(samples, random).deepCopy();
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                List<JsonNode> parents = new ArrayList<>();
                collectParents(root, parents);
                if (!parents.isEmpty()) {
                    mutateChild(pick(parents, random), random);
                }
            }
            return root;
        });
    }

    private static void collectParents(JsonNode node, List<JsonNode> parents) {
        if (!node.isEmpty()) {
            parents.add(node);
            node.forEach(child -> collectParents(child, parents));
        }
    }

    private static void mutateChild(JsonNode parent, Random random) {
        JsonNode value = value(random);
        if (parent instanceof ArrayNode array) {
            int index = random.nextInt(array.size());
            if (random.nextBoolean()) {
                array.set(index, value);
            } else {
                array.add(array.get(index).deepCopy());
            }
        } else if (parent instanceof ObjectNode object) {
            String key = pick(List.copyOf(object.propertyNames()), random);
            switch (random.nextInt(6)) {
                case 0 -> object.remove(key);
                case 1 -> object.set(key + pick(FRAGMENTS, random), object.remove(key));
                default -> object.set(key, value);
            }
        }
    }

    private static JsonNode value(Random random) {
        JsonMapper json = JsonMapper.shared();
        return switch (random.nextInt(8)) {
            case 0 -> json.nullNode();
            case 1 -> json.readTree(pick(List.of("[]", "{}", "[null]", "[[1]]", "{\"name\": {}}"), random));
            case 2, 3, 4 -> json.valueToTree(pick(SCALARS, random));
            default -> json.stringNode(pick(FRAGMENTS, random) + pick(FRAGMENTS, random));
        };
    }

    private static <T> T pick(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
