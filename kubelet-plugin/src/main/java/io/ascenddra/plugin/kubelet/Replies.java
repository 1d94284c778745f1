package io.ascenddra.plugin.kubelet;

import io.grpc.stub.StreamObserver;

final class Replies {
    private Replies() {}

    static <T> void send(StreamObserver<T> observer, T response) {
        observer.onNext(response);
        observer.onCompleted();
    }
}
