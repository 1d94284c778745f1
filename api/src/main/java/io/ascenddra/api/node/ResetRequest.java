package io.ascenddra.api.node;

import static java.util.stream.Collectors.joining;

import io.ascenddra.api.Driver;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A request for a reset. It is an annotation of the Node, so only someone who may change the Node can make one.
 *
 * @param token the plugin's current {@link Resets#token}. The plugin replaces that when it takes a request and when it
 *     starts, so an annotation that is left behind or restored from a backup has no effect
 * @param chips the chips that the requester expects to go down
 */
public record ResetRequest(String token, int chip, List<Integer> chips) {
    public static final String ANNOTATION = Driver.NAME + "/reset";

    private static final Pattern FORMAT =
            Pattern.compile("token=(\\S{1,64}) chip=(\\d{1,4}) chips=(\\d{1,4}(,\\d{1,4}){0,127})");

    /** Empty if the annotation is absent or malformed. */
    public static Optional<ResetRequest> in(Map<String, String> annotations) {
        return Optional.ofNullable(annotations.get(ANNOTATION))
                .map(FORMAT::matcher)
                .filter(Matcher::matches)
                .map(found -> new ResetRequest(
                        found.group(1),
                        Integer.parseInt(found.group(2)),
                        Stream.of(found.group(3).split(",", -1))
                                .map(Integer::valueOf)
                                .toList()));
    }

    public String annotationValue() {
        return "token=%s chip=%d chips=%s"
                .formatted(token, chip, chips.stream().map(String::valueOf).collect(joining(",")));
    }
}
