// With typed pointers a record may name a struct that comes later, so all are read before any is resolved. What a
// pointer points to is never looked at, which leaves no cycle in a valid module.

#include "read/bitcode/type_list.h"

namespace lathe::read::bitcode {

class TypeList::Resolver {
 public:
  Resolver(TypeList& list, ir::TypeTable& table, Arena& arena) : list_(list), table_(table), arena_(arena) {}

  void read(Bitstream& stream) {
    while (stream.next_record()) {
      Record& record = stream.record();
      const auto code = record.code<TypeCode>();
      if (code != TypeCode::count && code != TypeCode::struct_name)
        written_.push_back({code, scratch_.copy(record.take_rest())});
    }
    list_.types_.resize(written_.size());
    list_.functions_.resize(written_.size());
    for (size_t number = 0; number < written_.size(); ++number) resolve(number);
  }

 private:
  struct Written {
    TypeCode code;
    Span<const u64> fields;
    bool is_resolved = false;

    u64 operator[](size_t index) const {
      if (index >= fields.size()) fail("a type's record is too short");
      return fields[index];
    }
  };

  Type resolve(u64 number) {
    if (number >= written_.size()) fail_missing(number);
    if (!written_[number].is_resolved) {
      if (++depth_ > ir::Aggregate::max_depth) fail("a type holds itself, or is nested too deeply");
      list_.types_[number] = make(written_[number], number);
      written_[number].is_resolved = true;
      --depth_;
    }
    return list_.types_[number];
  }

  Span<const Type> resolve_all(Span<const u64> numbers, Arena& arena) {
    const Span resolved(arena.allocate<Type>(numbers.size()), numbers.size());
    for (size_t i = 0; i < numbers.size(); ++i) resolved[i] = resolve(numbers[i]);
    return resolved;
  }

  Type make(const Written& type, u64 number) {
    switch (type.code) {
      case TypeCode::void_: return types::none;
      case TypeCode::f16: return types::f16;
      case TypeCode::bf16: return types::bf16;
      case TypeCode::f32: return types::f32;
      case TypeCode::f64: return types::f64;
      case TypeCode::f80: return types::f80;
      case TypeCode::f128: return types::f128;
      case TypeCode::double_double: return types::double_double;
      case TypeCode::mmx: return mmx_type;
      case TypeCode::label: return label_type;
      case TypeCode::metadata: return metadata_type;
      case TypeCode::token: return token_type;
      case TypeCode::integer: return integer_type(type[0]);
      case TypeCode::pointer: return pointer_type(table_, type[0]);
      case TypeCode::typed_pointer: return pointer_type(table_, type[1]);
      case TypeCode::opaque: return table_.struct_of({});
      case TypeCode::array: return table_.array_of(value_type(resolve(type[1])), type[0]);
      case TypeCode::vector:
        if (type.fields.size() > 2 && type[2]) unsupported("scalable vectors");
        return vector_type(resolve(type[1]), type[0]);
      case TypeCode::literal_struct:
      case TypeCode::named_struct: {
        const bool is_packed = type[0];
        const Span<const Type> members = resolve_all(type.fields.subspan(1), scratch_);
        for (const Type member : members) value_type(member);
        return table_.struct_of(members, is_packed);
      }
      case TypeCode::function: {
        const Type result = resolve(type[1]);
        list_.functions_[number] =
            arena_.make(FunctionType{result, resolve_all(type.fields.subspan(2), arena_), type[0] != 0});
        return function_type;
      }
      case TypeCode::amx: unsupported("the type x86_amx");
      case TypeCode::target: unsupported("target extension types");
      default: fail("unknown type code ", static_cast<u32>(type.code));
    }
  }

  TypeList& list_;
  ir::TypeTable& table_;
  Arena& arena_;
  Arena scratch_;
  std::vector<Written> written_;
  u32 depth_ = 0;
};

void TypeList::read(Bitstream stream, ir::TypeTable& table, Arena& arena) {
  Resolver(*this, table, arena).read(stream);
}

void TypeList::fail_missing(u64 number) { fail("there is no type number ", number); }

}  // namespace lathe::read::bitcode
