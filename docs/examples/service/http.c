#include "service/http.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/fatal_error.h"

constexpr int kMaxRequestBytes = 8192;
constexpr int kMaxBodyBytes = 256;

typedef enum { kReading, kWaiting, kResponding } Stage;

struct HttpConnection {
  uv_tcp_t socket;
  uv_write_t write;
  HttpServer* server;
  Stage stage;
  void* pending;
  size_t received;
  char request[kMaxRequestBytes + 1];
  char response[2 * kMaxBodyBytes];
};

void CheckUv(int result, const char* what) {
  if (result < 0) ExitWithError("%s: %s", what, uv_strerror(result));
}

static void OnClosed(uv_handle_t* socket) { free(socket->data); }

static void Close(HttpConnection* connection) {
  uv_close((uv_handle_t*)&connection->socket, OnClosed);
}

static void OnWritten(uv_write_t* write, int) {
  // A client that has left needs no answer.
  Close(write->handle->data);
}

void HttpRespond(HttpConnection* connection, const char* status,
                 const char* format, ...) {
  char body[kMaxBodyBytes];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(body, sizeof body, format, arguments);
  va_end(arguments);
  const int length =
      snprintf(connection->response, sizeof connection->response,
               "HTTP/1.1 %s\r\nContent-Type: text/plain\r\nAllow: GET\r\n"
               "Content-Length: %zu\r\nConnection: close\r\n\r\n%s\n",
               status, strlen(body) + 1, body);
  const uv_buf_t buffer = uv_buf_init(connection->response, (unsigned)length);
  uv_stream_t* stream = (uv_stream_t*)&connection->socket;
  connection->stage = kResponding;
  uv_read_stop(stream);
  if (uv_write(&connection->write, stream, &buffer, 1, OnWritten) < 0) {
    Close(connection);
  }
}

static void Dispatch(HttpConnection* connection) {
  char* rest = connection->request;
  rest[strcspn(rest, "\r\n")] = '\0';
  const char* method = strsep(&rest, " ");
  const char* target = strsep(&rest, " ");
  if (rest == nullptr || strncmp(rest, "HTTP/1.", strlen("HTTP/1.")) != 0) {
    HttpRespond(connection, "400 Bad Request", "expected GET PATH HTTP/1.1");
  } else if (strcmp(method, "GET") != 0) {
    HttpRespond(connection, "405 Method Not Allowed", "only GET is served");
  } else {
    const HttpServer* server = connection->server;
    connection->stage = kWaiting;
    connection->pending = server->on_get(connection, target, server->user);
  }
}

static void ProvideBuffer(uv_handle_t* socket, size_t, uv_buf_t* buffer) {
  HttpConnection* connection = socket->data;
  // After the request, reading goes on only to notice the client leaving.
  const size_t kept = connection->stage == kReading ? connection->received : 0;
  *buffer = uv_buf_init(connection->request + kept,
                        (unsigned)(kMaxRequestBytes - kept));
}

static void OnRequestBytes(HttpConnection* connection, size_t count) {
  connection->received += count;
  const char* request = connection->request;
  if (memmem(request, connection->received, "\n\r\n", 3) != nullptr ||
      memmem(request, connection->received, "\n\n", 2) != nullptr) {
    Dispatch(connection);
  } else if (connection->received == kMaxRequestBytes) {
    HttpRespond(connection, "431 Request Header Fields Too Large",
                "a request has %d bytes at most", kMaxRequestBytes);
  }
}

static void OnRead(uv_stream_t* socket, ssize_t count, const uv_buf_t*) {
  HttpConnection* connection = socket->data;
  if (connection->stage == kReading) {
    if (count < 0) {
      Close(connection);
    } else {
      OnRequestBytes(connection, (size_t)count);
    }
  } else if (count < 0) {
    uv_read_stop(socket);
    connection->server->on_leave(connection->pending);
  }
}

static void OnConnection(uv_stream_t* listener, int result) {
  if (result < 0) return;  // Out of descriptors: libuv turned the client away.
  HttpConnection* connection = Allocate(1, sizeof *connection);
  CheckUv(uv_tcp_init(listener->loop, &connection->socket), "uv_tcp_init");
  connection->server = listener->data;
  connection->socket.data = connection;
  uv_stream_t* socket = (uv_stream_t*)&connection->socket;
  if (uv_accept(listener, socket) < 0 ||
      uv_read_start(socket, ProvideBuffer, OnRead) < 0) {
    Close(connection);
  }
}

uint16_t HttpListen(HttpServer* server, uv_loop_t* loop, uint16_t port) {
  struct sockaddr_in address;
  int size = sizeof address;
  uv_tcp_t* listener = &server->listener;
  CheckUv(uv_ip4_addr("127.0.0.1", port, &address), "uv_ip4_addr");
  CheckUv(uv_tcp_init(loop, listener), "uv_tcp_init");
  listener->data = server;
  int result = uv_tcp_bind(listener, (struct sockaddr*)&address, 0);
  if (result == 0) {
    result = uv_listen((uv_stream_t*)listener, SOMAXCONN, OnConnection);
  }
  if (result < 0)
    ExitWithError("cannot listen on port %d: %s", port, uv_strerror(result));
  CheckUv(uv_tcp_getsockname(listener, (struct sockaddr*)&address, &size),
          "uv_tcp_getsockname");
  return ntohs(address.sin_port);
}

static void CloseIfReading(uv_handle_t* handle, void*) {
  if (handle->type != UV_TCP || uv_is_closing(handle)) return;
  HttpConnection* connection = handle->data;
  if (connection->stage == kReading) Close(connection);
}

void HttpStop(HttpServer* server) {
  uv_close((uv_handle_t*)&server->listener, nullptr);
  uv_walk(server->listener.loop, CloseIfReading, nullptr);
}
