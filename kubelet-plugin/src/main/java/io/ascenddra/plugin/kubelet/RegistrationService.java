package io.ascenddra.plugin.kubelet;

import io.ascenddra.api.Driver;
import io.ascenddra.plugin.proto.InfoRequest;
import io.ascenddra.plugin.proto.PluginInfo;
import io.ascenddra.plugin.proto.RegistrationGrpc;
import io.ascenddra.plugin.proto.RegistrationStatus;
import io.ascenddra.plugin.proto.RegistrationStatusResponse;
import io.grpc.stub.StreamObserver;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The kubelet's plugin registration service: advertises the DRA socket, and receives the registration result. */
final class RegistrationService extends RegistrationGrpc.RegistrationImplBase {
    private static final Logger LOG = LoggerFactory.getLogger(RegistrationService.class);

    private final PluginInfo info;
    private final Runnable onRegistered;

    RegistrationService(Path draSocket, Runnable onRegistered) {
        this.onRegistered = onRegistered;
        info = PluginInfo.newBuilder()
                .setType("DRAPlugin")
                .setName(Driver.NAME)
                .setEndpoint(draSocket.toString())
                .addSupportedVersions("v1.DRAPlugin")
                .addAllSupportedVersions(HealthService.SERVICES)
                .build();
    }

    @Override
    public void getInfo(InfoRequest request, StreamObserver<PluginInfo> observer) {
        Replies.send(observer, info);
    }

    @Override
    public void notifyRegistrationStatus(
            RegistrationStatus status, StreamObserver<RegistrationStatusResponse> observer) {
        if (status.getPluginRegistered()) {
            LOG.info("registered with the kubelet");
            onRegistered.run();
        } else {
            LOG.error("the kubelet refused the plugin: {}", status.getError());
        }
        Replies.send(observer, RegistrationStatusResponse.getDefaultInstance());
    }
}
