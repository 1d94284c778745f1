package io.ascenddra.plugin.kubelet;

import io.grpc.stub.StreamObserver;

final class Replies {
    private Replies() {}

    static <T> void send(StreamObserver<T> answer, T response) {
        answer.onNext(response);
        answer.onCompleted();
    }
}
