// Calc, a small language with a JIT. Every value is a double. docs/tutorial.md walks through this file.
//
//   program    = { "def" name "(" [ name { "," name } ] ")" statement | statement }
//   statement  = "let" name "=" expression ";" | [ "return" ] expression ";" | block
//              | "if" expression block [ "else" statement ] | "while" expression block
//   block      = "{" { statement } "}"
//   expression = operand { operator operand }
//   operand    = number | name | name "=" expression | name "(" [ expression { "," expression } ] ")"
//              | "(" expression ")" | "-" operand
//
// There is no syntax tree: the parser builds IR as it reads, and each piece of a program runs before the next is read.

#include <cctype>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <lathe/lathe.hpp>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

using lathe::Block, lathe::Type, lathe::Value;

class Tokens {
 public:
  explicit Tokens(std::istream& input) : input_(input) {}

  // Empty at the end. It reads no further than it must, so a terminal gets each answer at once.
  const std::string& peek() {
    if (!next_.empty()) return next_;
    for (std::string comment; (input_ >> std::ws).peek() == '#';) std::getline(input_, comment);
    while (std::isalnum(input_.peek()) || input_.peek() == '_' || input_.peek() == '.') next_ += input_.get();
    if (next_.empty() && input_.peek() != EOF) next_ += input_.get();
    if (next_.find_first_of("<>=!") == 0 && input_.peek() == '=') next_ += input_.get();
    return next_;
  }
  std::string take() { return peek().empty() ? "" : std::exchange(next_, ""); }
  bool accept(const std::string& token) { return peek() == token && !take().empty(); }
  void expect(const std::string& token) {
    if (!accept(token)) refuse("'" + token + "'");
  }
  std::string name() {
    if (!std::isalpha(static_cast<unsigned char>(peek()[0]))) refuse("a name");
    return take();
  }
  [[noreturn]] void refuse(const std::string& wanted) {
    throw std::runtime_error("calc: expected " + wanted + ", not " + (peek().empty() ? "the end" : "'" + next_ + "'"));
  }

 private:
  std::istream& input_;
  std::string next_;
};

struct Operator {
  int precedence;
  lathe::Operation operation;
};
constexpr int comparing = 1;
const std::map<std::string, Operator> operators = {
    {"==", {comparing, LATHE_FOEQ}}, {"!=", {comparing, LATHE_FUNE}}, {"<", {comparing, LATHE_FOLT}},
    {"<=", {comparing, LATHE_FOLE}}, {">", {comparing, LATHE_FOGT}},  {">=", {comparing, LATHE_FOGE}},
    {"+", {2, LATHE_FADD}},          {"-", {2, LATHE_FSUB}},          {"*", {3, LATHE_FMUL}},
    {"/", {3, LATHE_FDIV}},          {"%", {3, LATHE_FREM}}};

// Builds one function, in a module of its own.
class Compiler {
 public:
  Compiler(lathe::Context& context, Tokens& tokens) : context_(context), tokens_(tokens) {}

  // Reads the body, and adds the function to the JIT.
  lathe::Code compile(const std::string& name, const std::vector<std::string>& parameters) {
    function_ = function(name, parameters.size());
    module_.build_at(module_.add_block(function_));
    for (unsigned i = 0; i < parameters.size(); ++i) declare(parameters[i], module_.parameter(function_, i));
    statement();
    module_.ret(number(0));
    const lathe::Code code = module_.add_to_jit();
    if (!code) throw std::runtime_error(context_.last_error());
    return code;
  }

 private:
  Value number(double value) { return module_.const_float(real_, value); }
  Type signature(size_t count) { return module_.function_type(real_, std::vector(count, real_)); }

  // The count is part of the symbol, so a call with the wrong one finds nothing.
  Value function(const std::string& name, size_t count) {
    const std::string symbol = name + "/" + std::to_string(count);
    Value& known = functions_[symbol];
    return known ? known : known = module_.add_function(symbol, signature(count));
  }

  void declare(const std::string& name, Value value) { module_.store(value, slots_[name] = module_.allocate(real_)); }
  Value slot(const std::string& name) {
    if (!slots_.count(name)) throw std::runtime_error("calc: there is no variable '" + name + "'");
    return slots_[name];
  }

  Value operand() {
    if (tokens_.accept("-")) return module_.unary(LATHE_FNEG, operand());
    if (tokens_.accept("(")) return expression_then(")");
    if (tokens_.peek().find_first_not_of("0123456789.") == std::string::npos && !tokens_.peek().empty())
      return number(std::strtod(tokens_.take().c_str(), nullptr));
    const std::string name = tokens_.name();
    if (tokens_.accept("=")) {
      const Value value = expression();
      module_.store(value, slot(name));
      return value;
    }
    if (!tokens_.accept("(")) return module_.load(real_, slot(name));
    std::vector<Value> arguments;
    while (!tokens_.accept(")")) {
      if (!arguments.empty()) tokens_.expect(",");
      arguments.push_back(expression());
    }
    return module_.call(signature(arguments.size()), function(name, arguments.size()), arguments);
  }

  // Takes the operators that bind more tightly than `floor`.
  Value expression(int floor = 0) {
    for (Value left = operand();;) {
      const auto found = operators.find(tokens_.peek());
      if (found == operators.end() || found->second.precedence <= floor) return left;
      tokens_.take();
      const auto [precedence, operation] = found->second;
      left = module_.binary(operation, left, expression(precedence));
      if (precedence == comparing) left = module_.cast(LATHE_UITOFP, left, real_);
    }
  }
  Value expression_then(const std::string& token) {
    const Value value = expression();
    tokens_.expect(token);
    return value;
  }

  // Reads a condition and the statement that it guards, which goes on to `next`. Leaves off where the condition fails.
  void guarded(Block next) {
    const Block yes = module_.add_block(function_), no = module_.add_block(function_);
    module_.branch(module_.binary(LATHE_FUNE, expression(), number(0)), yes, no);
    module_.build_at(yes);
    if (tokens_.peek() != "{") tokens_.refuse("'{'");
    statement();
    module_.jump(next);
    module_.build_at(no);
  }

  void statement() {
    if (tokens_.accept("{")) {
      const auto outer = slots_;
      while (!tokens_.accept("}")) statement();
      slots_ = outer;
    } else if (tokens_.accept("let")) {
      const std::string name = tokens_.name();
      tokens_.expect("=");
      declare(name, expression_then(";"));
    } else if (tokens_.accept("if")) {
      const Block after = module_.add_block(function_);
      guarded(after);
      if (tokens_.accept("else")) statement();
      module_.jump(after);
      module_.build_at(after);
    } else if (tokens_.accept("while")) {
      const Block test = module_.add_block(function_);
      module_.jump(test);
      module_.build_at(test);
      guarded(test);
    } else if (tokens_.accept("return")) {
      module_.ret(expression_then(";"));
      module_.build_at(module_.add_block(function_));  // Nothing reaches what follows, so Lathe ignores it.
    } else {
      expression_then(";");
    }
  }

  lathe::Context& context_;
  Tokens& tokens_;
  lathe::Module module_{context_, "calc"};
  const Type real_ = module_.float_type(64);
  Value function_ = nullptr;
  std::map<std::string, Value> functions_, slots_;
};

double print(double value) { return std::printf("%.15g\n", value); }
double square_root(double value) { return std::sqrt(value); }

void* find_builtin(const std::string& symbol) {
  return reinterpret_cast<void*>(symbol == "print/1" ? print : symbol == "sqrt/1" ? square_root : nullptr);
}

std::vector<std::string> read_parameters(Tokens& tokens) {
  std::vector<std::string> names;
  for (tokens.expect("("); !tokens.accept(")"); names.push_back(tokens.name()))
    if (!names.empty()) tokens.expect(",");
  return names;
}

void run(Tokens& tokens) {
  lathe::Context context;
  context.set_option("O", "3");
  context.set_resolver(find_builtin);
  while (!tokens.peek().empty()) {
    if (tokens.accept("def")) {
      const std::string name = tokens.name();
      Compiler(context, tokens).compile(name, read_parameters(tokens));
    } else {
      const lathe::Code code = Compiler(context, tokens).compile("(statement)", {});
      context.lookup<double()>("(statement)/0")();
      context.remove(code);
    }
  }
}

int main(int count, char** arguments) try {
  std::ifstream file(count > 1 ? arguments[1] : "");
  if (count > 1 && !file) throw std::runtime_error("calc: cannot read the program");
  Tokens tokens(count > 1 ? file : std::cin);
  run(tokens);
} catch (const std::runtime_error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
