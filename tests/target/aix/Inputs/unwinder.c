// Just enough of a C++ run-time library to throw a number. Like AIX's, it knows frames only by their traceback tables.

#include <stdint.h>

int printf(const char*, ...);
void abort(void);

typedef struct {
  uint64_t general[32], floats[32];
  const uint8_t* pc;
} Context;

typedef struct {
  const uint8_t* start;
  const char* name;
  int name_size, saved_generals, saved_floats, has_frame;
  const struct { uint32_t version; const uint8_t* table; void (*personality)(void); }* handlers;
} Frame;

void capture(Context*);
void resume(Context*);

char _ZTIi, _ZTIl;  // Only the addresses of these types matter.
static long thrown;
static const void* thrown_type;

void __xlcxx_personality_v1(void) {}

static const void* in_toc(uint64_t offset) {
  const char* const* descriptor = (const char* const*)in_toc;
  return descriptor[1] + offset;
}

static const void* from_toc(uint64_t offset) { return *(const void* const*)in_toc(offset); }

static uint64_t number(const uint8_t** at, int size) {
  uint64_t value = 0;
  while (size--) value = value << 8 | *(*at)++;
  return value;
}

static uint64_t uleb(const uint8_t** at) {
  uint64_t value = 0;
  for (int shift = 0;; shift += 7) {
    value |= (uint64_t)(**at & 127) << shift;
    if (*(*at)++ < 128) return value;
  }
}

static Frame describe(const uint8_t* pc) {
  while (*(const uint32_t*)pc) pc += 4;
  const uint8_t *fixed = pc + 4, *at = fixed + 8;
  Frame frame = {.saved_generals = fixed[5] & 63, .saved_floats = fixed[4] & 63, .has_frame = fixed[4] >> 7};
  if (fixed[6] || fixed[7] >> 1) at += 4;
  frame.start = pc - number(&at, 4);
  frame.name_size = number(&at, 2);
  frame.name = (const char*)at;
  at += frame.name_size + (fixed[3] & 0x20 ? 1 : 0) + (fixed[5] & 0x40 ? 8 : 0);
  if (!frame.has_frame || !(fixed[3] & 1)) abort();  // It has made a call.
  if ((fixed[5] & 0x80) && (*at++ & 8)) {
    at += -(uintptr_t)at & 3;
    frame.handlers = from_toc(number(&at, 8));
  }
  return frame;
}

static void step_out(Context* context) {
  const Frame frame = describe(context->pc);
  const uint64_t* top = *(const uint64_t**)context->general[1];
  for (int i = 1; i <= frame.saved_floats; ++i) context->floats[32 - i] = top[-i];
  for (int i = 1; i <= frame.saved_generals; ++i) context->general[32 - i] = top[-frame.saved_floats - i];
  context->general[1] = (uint64_t)top;
  context->pc = (const uint8_t*)top[2];
}

// Actions have few enough types here for each of their numbers to be one byte. Returns -1 if none applies.
static int choose(const uint8_t* action, const uint8_t* types) {
  for (int selector = -1;; action += 1 + ((int8_t)(action[1] << 1) >> 1)) {
    const uint8_t* entry = types - 8 * action[0];
    const uint64_t type = action[0] ? number(&entry, 8) : 0;
    if (action[0] == 0) selector = 0;
    if (action[0] && (!type || FIND_TYPE(type) == thrown_type)) return action[0];
    if (!action[1]) return selector;
  }
}

static void try_to_land(Context* context, const Frame* frame) {
  if (frame->handlers->version != 0 || frame->handlers->personality != __xlcxx_personality_v1) abort();
  const uint8_t *at = frame->handlers->table + 1, *types = 0;
  const int type_encoding = *at++;
  if (type_encoding != 0xff) {
    const uint64_t distance = uleb(&at);
    types = at + distance;
    if (type_encoding != 0xbc) abort();
  }
  const int is_uleb = *at++ == 1;
  const uint64_t size = uleb(&at), call = context->pc - 1 - frame->start;
  for (const uint8_t* actions = at + size; at < actions;) {
    uint64_t site[3];
    for (int i = 0; i < 3; ++i) site[i] = is_uleb ? uleb(&at) : number(&at, 4);
    const uint64_t action = uleb(&at);
    if (call - site[0] >= site[1]) continue;
    const int selector = action ? choose(actions + action - 1, types) : 0;
    if (!site[2] || selector < 0) return;
    context->general[3] = (uint64_t)&thrown;
    context->general[4] = selector;
    context->pc = frame->start + site[2];
    resume(context);
  }
  abort();
}

__attribute__((noinline)) void _Unwind_Resume(void* exception) {
  Context context;
  capture(&context);
  for (;;) {
    step_out(&context);
    const Frame frame = describe(context.pc);
    printf("in %.*s\n", frame.name_size, frame.name);
    if (frame.handlers) try_to_land(&context, &frame);
  }
}

void* __cxa_allocate_exception(unsigned long size) { return &thrown; }
void* __cxa_begin_catch(void* exception) { return exception; }
void __cxa_end_catch(void) {}
void __cxa_throw(void* exception, const void* type, void* destructor) {
  thrown_type = type;
  _Unwind_Resume(exception);
}
