// A JavaScript interpreter: a large dispatch loop, setjmp, varargs, doubles.
// sources: /usr/share/duktape/duktape.c
// flags: -I/usr/share/duktape -D_GNU_SOURCE
#include <duktape.h>
#include <stdio.h>
#include "workload.h"

static const char script[] =
    "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }"
    "function main() {"
    "  var seed = 7, items = [], caught = 0, wave = 0;"
    "  for (var i = 0; i < 2500; i++) {"
    "    seed = seed * 16807 % 2147483647;"
    "    items.push({id: i, name: 'item' + seed.toString(36), weight: seed / 1024});"
    "    try { if (seed % 9 == 0) throw new RangeError('no'); } catch (e) { caught++; }"
    "    wave += Math.sqrt(i) * (seed & 255);"
    "  }"
    "  items.sort(function (a, b) { return a.weight - b.weight; });"
    "  var text = JSON.stringify(items);"
    "  return [fib(22), caught, wave.toFixed(3), JSON.parse(text)[99].name,"
    "          text.replace(/[a-f]+\\d/g, '#').length].join();"
    "}";

int main(int argc, char** argv) {
  for (int round = rounds(argc, argv); round > 0; round--) {
    duk_context* context = duk_create_heap_default();
    duk_eval_string_noresult(context, script);
    duk_eval_string(context, "main()");
    puts(duk_get_string(context, -1));
    duk_destroy_heap(context);
  }
}
