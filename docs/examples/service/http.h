// Just enough HTTP on libuv: one GET for each connection, on loopback.
#ifndef DOCS_EXAMPLES_SERVICE_HTTP_H_
#define DOCS_EXAMPLES_SERVICE_HTTP_H_

#include <stdint.h>
#include <uv.h>

typedef struct HttpConnection HttpConnection;

// Set the callbacks and `user`.
typedef struct HttpServer {
  // The connection lives until HttpRespond, which must follow, now or later.
  // If later, it returns what to give to on_leave; otherwise null.
  void* (*on_get)(HttpConnection* connection, const char* target, void* user);
  // The client closed its side while waiting for the response.
  void (*on_leave)(void* pending);
  void* user;
  uv_tcp_t listener;
} HttpServer;

// Returns the port, which the system picks if 0 is given.
uint16_t HttpListen(HttpServer* server, uv_loop_t* loop, uint16_t port);

// Stops listening, and closes the connections that have made no request.
void HttpStop(HttpServer* server);

// Sends plain text with a status such as "200 OK", then closes the connection.
[[gnu::format(printf, 3, 4)]] void HttpRespond(HttpConnection* connection,
                                               const char* status,
                                               const char* format, ...);

// Dies if a libuv call failed.
void CheckUv(int result, const char* what);

#endif  // DOCS_EXAMPLES_SERVICE_HTTP_H_
