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
    AdmissionResult query(AdmissionRequest request) {
        if (!request.dryRun()) {
            throw new RefusedException("an NpuQuery is never stored; create it with --dry-run=server");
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
