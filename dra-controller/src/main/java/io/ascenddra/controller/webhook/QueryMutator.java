package io.ascenddra.controller.webhook;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.query.NpuQuery;
import io.ascenddra.controller.query.Queries;
import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import java.util.List;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Puts the answer into an {@link NpuQuery}. */
record QueryMutator(Queries queries) {
    /** A slow query must not count among admission's large requests, of which only two are handled at a time. */
    private static final int MAX_LENGTH = 48_000;

    AdmissionResult query(AdmissionRequest request) {
        if (!request.dryRun()) {
            throw new RefusedException("an NpuQuery is never stored; create it with --dry-run=server");
        }
        if (request.object().toString().length() > MAX_LENGTH) {
            throw new RefusedException("an NpuQuery has at most %d characters".formatted(MAX_LENGTH));
        }
        Object answer = queries.answer(
                request.namespace(),
                request.objectAs(NpuQuery.class).getSpec(),
                AdmissionRequest.convert(request.userInfo(), UserInfo.class));
        ObjectNode answered = (ObjectNode) request.object().deepCopy();
        answered.putObject("status").put("answer", JsonMapper.shared().writeValueAsString(answer));
        return new AdmissionResult(answered, List.of());
    }
}
