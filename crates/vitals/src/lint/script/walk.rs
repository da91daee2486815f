//! One walk over a script's syntax tree, which acts each statement out once on an `Environment`.

use full_moon::{
    ast::{
        Assignment, Ast, BinOp, Block, Call, Expression, Field, FunctionArgs, FunctionBody, FunctionDeclaration,
        GenericFor, If, Index, LastStmt, LocalAssignment, NumericFor, Parameter, Prefix, Repeat, Stmt, Suffix,
        TableConstructor, Var,
    },
    tokenizer::{Symbol, TokenReference, TokenType},
};

use super::{
    environment::{Environment, Place},
    survey::{Access, LocalName, Survey},
    tables::{Key, ValueId},
};

/// Surveys a script whose entry function, the one that Karmada calls, has this name.
pub(super) fn survey(ast: &Ast, entry_name: &'static str) -> Survey {
    let mut walk = Walk { entry_name, ..Walk::default() };
    walk.block(ast.nodes());
    let status_writes = walk.environment.tables.status_writes(&walk.results);
    Survey { uses: walk.environment.uses, top_level_locals: walk.top_level_locals, status_writes }
}

#[derive(Default)]
struct Walk {
    entry_name: &'static str,
    environment: Environment,
    /// The functions that the walk is inside, the outermost first.
    functions: Vec<FunctionRole>,
    /// What may be the entry function's result: its first argument, and whatever it returns.
    results: Vec<ValueId>,
    top_level_locals: Vec<LocalName>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum FunctionRole {
    Entry,
    /// It is declared with a colon, and so has the parameter `self`.
    Method,
    Other,
}

/// Statements.
impl Walk {
    fn block(&mut self, block: &Block) {
        self.environment.enter_scope();
        self.statements(block);
        self.environment.leave_scope();
    }

    fn statements(&mut self, block: &Block) {
        for statement in block.stmts() {
            self.statement(statement);
        }
        if let Some(LastStmt::Return(returned)) = block.last_stmt() {
            let values = self.values(returned.returns());
            if self.functions.last() == Some(&FunctionRole::Entry)
                && let Some(&first) = values.first()
            {
                self.results.push(first);
            }
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Assignment(assignment) => self.assignment(assignment),
            Stmt::LocalAssignment(assignment) => self.local_assignment(assignment),
            Stmt::FunctionDeclaration(function) => self.function_declaration(function),
            Stmt::LocalFunction(function) => {
                self.declare_unknown(function.name());
                self.function(function.body(), FunctionRole::Other);
            }
            Stmt::FunctionCall(call) => {
                self.chain(call.prefix(), call.suffixes());
            }
            Stmt::Do(inner) => self.block(inner.block()),
            Stmt::While(inner) => self.conditional(inner.condition(), inner.block()),
            Stmt::Repeat(inner) => self.repeat(inner),
            Stmt::If(inner) => self.branches(inner),
            Stmt::NumericFor(inner) => self.numeric_for(inner),
            Stmt::GenericFor(inner) => self.generic_for(inner),
            _ => {}
        }
    }

    fn conditional(&mut self, condition: &Expression, block: &Block) {
        self.value(condition);
        self.block(block);
    }

    fn branches(&mut self, statement: &If) {
        self.conditional(statement.condition(), statement.block());
        for branch in statement.else_if().into_iter().flatten() {
            self.conditional(branch.condition(), branch.block());
        }
        if let Some(block) = statement.else_block() {
            self.block(block);
        }
    }

    /// The condition of a `repeat` sees the locals of its block.
    fn repeat(&mut self, statement: &Repeat) {
        self.environment.enter_scope();
        self.statements(statement.block());
        self.value(statement.until());
        self.environment.leave_scope();
    }

    fn numeric_for(&mut self, statement: &NumericFor) {
        self.values([statement.start(), statement.end()].into_iter().chain(statement.step()));
        self.environment.enter_scope();
        self.declare_unknown(statement.index_variable());
        self.statements(statement.block());
        self.environment.leave_scope();
    }

    /// In `for _, item in ipairs(list)`, the second variable is an element of the table.
    fn generic_for(&mut self, statement: &GenericFor) {
        let table = self.values(statement.expressions()).first().copied();
        self.environment.enter_scope();
        for (index, name) in statement.names().iter().enumerate() {
            let value = match table {
                Some(table) if index == 1 => self.environment.tables.read(table, Key::Element),
                _ => self.unknown(),
            };
            self.declare(name, value);
        }
        self.statements(statement.block());
        self.environment.leave_scope();
    }

    fn local_assignment(&mut self, assignment: &LocalAssignment) {
        let mut values = self.values(assignment.expressions()).into_iter();
        for name in assignment.names() {
            let value = values.next().unwrap_or_else(|| self.unknown());
            self.declare(name, value);
        }
    }

    fn declare(&mut self, name: &TokenReference, value: ValueId) {
        if self.environment.is_in_outermost_scope() {
            self.top_level_locals.push(LocalName { name: text(name), offset: offset(name) });
        }
        self.environment.declare(text(name), value);
    }

    fn declare_unknown(&mut self, name: &TokenReference) {
        let value = self.unknown();
        self.declare(name, value);
    }

    fn assignment(&mut self, assignment: &Assignment) {
        let places: Vec<_> = assignment.variables().iter().map(|variable| self.variable(variable)).collect();
        let uses_before = self.environment.uses.len();
        let mut values = Vec::new();
        for (index, expression) in assignment.expressions().iter().enumerate() {
            values.push(match (expression, places.get(index)) {
                (Expression::Function(function), Some(place)) => {
                    Some(self.function(function.body(), self.role_of_function_at(place)))
                }
                _ => self.value_unless_nil(expression),
            });
        }
        let operands = self.operands(assignment, uses_before);

        let mut values = values.into_iter();
        for place in places {
            // A place with no expression of its own may get a further result of the last call.
            let value = values.next().unwrap_or_else(|| Some(self.unknown()));
            let is_operand = self.environment.name_of_place(&place).is_some_and(|name| operands.contains(&name));
            let access = if is_operand { Access::Updated } else { self.access_of_a_write() };
            self.environment.write(place, value, access);
        }
    }

    /// The names that an assignment such as `n = n + 1` has just read. Any other kind of assignment has no operands.
    fn operands(&self, assignment: &Assignment, uses_before: usize) -> Vec<String> {
        let is_operation = |expression: &Expression| matches!(expression, Expression::BinaryOperator { .. });
        if !assignment.expressions().iter().all(is_operation) {
            return Vec::new();
        }
        let uses = self.environment.uses.iter().skip(uses_before);
        uses.filter(|used| used.access == Access::Read).map(|used| used.name.clone()).collect()
    }

    fn access_of_a_write(&self) -> Access {
        if self.functions.is_empty() { Access::SetAtTopLevel } else { Access::SetInFunction }
    }

    /// Walks `function a.b:c() ... end`, which assigns to the place that its name spells.
    fn function_declaration(&mut self, function: &FunctionDeclaration) {
        let method = function.name().method_name();
        let mut names = function.name().names().iter().chain(method);
        let Some(first) = names.next() else { return };
        let mut place = self.environment.variable(text(first), offset(first));
        for name in names {
            place = named_field(self.environment.read(place), name);
        }
        let role = if method.is_some() { FunctionRole::Method } else { self.role_of_function_at(&place) };
        let value = self.function(function.body(), role);
        self.environment.write(place, Some(value), self.access_of_a_write());
    }

    fn role_of_function_at(&self, place: &Place) -> FunctionRole {
        let is_entry = self.environment.name_of_place(place).is_some_and(|name| name == self.entry_name);
        if is_entry { FunctionRole::Entry } else { FunctionRole::Other }
    }

    /// Walks a function's body where it is defined, with arguments of which nothing is known.
    fn function(&mut self, body: &FunctionBody, role: FunctionRole) -> ValueId {
        let mut parameters: Vec<_> = body.parameters().iter().map(parameter_name).collect();
        if role == FunctionRole::Method {
            parameters.insert(0, "self".to_owned());
        }
        self.environment.enter_scope();
        for (index, name) in parameters.into_iter().enumerate() {
            let argument = self.unknown();
            self.environment.declare(name, argument);
            if role == FunctionRole::Entry && index == 0 {
                self.results.push(argument);
            }
        }
        self.functions.push(role);
        self.statements(body.block());
        self.functions.pop();
        self.environment.leave_scope();
        self.unknown()
    }
}

/// Expressions.
impl Walk {
    fn unknown(&mut self) -> ValueId {
        self.environment.tables.unknown()
    }

    fn values<'a>(&mut self, expressions: impl IntoIterator<Item = &'a Expression>) -> Vec<ValueId> {
        expressions.into_iter().map(|expression| self.value(expression)).collect()
    }

    fn value_unless_nil(&mut self, expression: &Expression) -> Option<ValueId> {
        if is_nil(expression) { None } else { Some(self.value(expression)) }
    }

    fn value(&mut self, expression: &Expression) -> ValueId {
        match expression {
            Expression::Var(variable) => {
                let place = self.variable(variable);
                self.environment.read(place)
            }
            Expression::FunctionCall(call) => {
                let place = self.chain(call.prefix(), call.suffixes());
                self.environment.read(place)
            }
            Expression::Parentheses { expression, .. } => self.value(expression),
            Expression::Function(function) => self.function(function.body(), FunctionRole::Other),
            Expression::TableConstructor(table) => self.table(table),
            Expression::BinaryOperator { lhs, binop, rhs } => self.binary_operation(lhs, binop, rhs),
            Expression::UnaryOperator { expression, .. } => {
                self.value(expression);
                self.unknown()
            }
            _ => self.unknown(),
        }
    }

    /// `a or b` is taken to be `a`, and `a and b` to be `b`, as they are when `a` is a table.
    fn binary_operation(&mut self, left: &Expression, operator: &BinOp, right: &Expression) -> ValueId {
        let left_value = self.value(left);
        if matches!(left, Expression::Var(_)) && matches!(operator, BinOp::Or(_)) {
            self.environment.note_fallback(left_value);
        }
        let right_value = self.value(right);
        match operator {
            BinOp::Or(_) => left_value,
            BinOp::And(_) => right_value,
            _ => self.unknown(),
        }
    }

    fn table(&mut self, constructor: &TableConstructor) -> ValueId {
        let table = self.unknown();
        for field in constructor.fields() {
            match field {
                Field::NameKey { key, value, .. } => self.table_field(table, Key::Name(text(key)), value, key),
                Field::ExpressionKey { key, value, equal, .. } => {
                    let key = self.key(key);
                    self.table_field(table, key, value, equal);
                }
                Field::NoKey(value) => self.table_field(table, Key::Element, value, constructor.braces().tokens().0),
                _ => {}
            }
        }
        table
    }

    /// Sets a field of a table that is being constructed. A finding about the field points at the token `at`.
    fn table_field(&mut self, table: ValueId, key: Key, expression: &Expression, at: &TokenReference) {
        let value = self.value_unless_nil(expression);
        self.environment.tables.write(table, key, value, offset(at));
    }

    /// The key that an expression in square brackets gives.
    fn key(&mut self, expression: &Expression) -> Key {
        self.value(expression);
        match expression {
            Expression::String(token) => string_content(token).map_or(Key::Element, Key::Name),
            _ => Key::Element,
        }
    }

    fn variable(&mut self, variable: &Var) -> Place {
        match variable {
            Var::Name(name) => self.environment.variable(text(name), offset(name)),
            Var::Expression(chain) => self.chain(chain.prefix(), chain.suffixes()),
            _ => Place::Temporary(self.unknown()),
        }
    }

    /// Follows something like `a.b[c]:d(e).f` up to its last step, which the caller reads or writes.
    fn chain<'a>(&mut self, prefix: &Prefix, suffixes: impl Iterator<Item = &'a Suffix>) -> Place {
        let mut place = match prefix {
            Prefix::Name(name) => self.environment.variable(text(name), offset(name)),
            Prefix::Expression(expression) => Place::Temporary(self.value(expression)),
            _ => Place::Temporary(self.unknown()),
        };
        for suffix in suffixes {
            let base = self.environment.read(place);
            place = self.step(base, suffix);
        }
        place
    }

    fn step(&mut self, base: ValueId, suffix: &Suffix) -> Place {
        match suffix {
            Suffix::Index(Index::Dot { name, .. }) => named_field(base, name),
            Suffix::Index(Index::Brackets { brackets, expression }) => {
                Place::Field { table: base, key: self.key(expression), offset: offset(brackets.tokens().0) }
            }
            Suffix::Call(Call::AnonymousCall(arguments)) => Place::Temporary(self.call(base, arguments)),
            Suffix::Call(Call::MethodCall(call)) => {
                self.environment.call_method(base, &text(call.name()), offset(call.name()));
                self.arguments(call.args());
                Place::Temporary(self.unknown())
            }
            _ => Place::Temporary(self.unknown()),
        }
    }

    /// Walks a call. Only the few functions that move tables or load modules are acted out.
    fn call(&mut self, function: ValueId, arguments: &FunctionArgs) -> ValueId {
        let values = self.arguments(arguments);
        match (self.environment.name_of_value(function), values.as_slice()) {
            // The iterator stands for its table, from which `generic_for` takes the elements.
            (Some("pairs" | "ipairs"), &[table]) => return table,
            (Some("table.insert"), &[table, .., element]) => {
                if let FunctionArgs::Parentheses { parentheses, .. } = arguments {
                    self.environment.tables.write(table, Key::Element, Some(element), offset(parentheses.tokens().0));
                }
            }
            (Some("require"), _) => {
                if let Some(token) = first_string_argument(arguments)
                    && let Some(module) = string_content(token)
                {
                    return self.environment.require(module, offset(token));
                }
            }
            _ => {}
        }
        self.unknown()
    }

    fn arguments(&mut self, arguments: &FunctionArgs) -> Vec<ValueId> {
        match arguments {
            FunctionArgs::Parentheses { arguments, .. } => self.values(arguments),
            FunctionArgs::TableConstructor(table) => vec![self.table(table)],
            _ => Vec::new(),
        }
    }
}

fn text(token: &TokenReference) -> String {
    token.token().to_string()
}

fn offset(token: &TokenReference) -> usize {
    token.token().start_position().bytes()
}

fn named_field(table: ValueId, name: &TokenReference) -> Place {
    Place::Field { table, key: Key::Name(text(name)), offset: offset(name) }
}

fn parameter_name(parameter: &Parameter) -> String {
    match parameter {
        Parameter::Name(name) => text(name),
        // Lua 5.1, and so Karmada, puts the arguments behind `...` in this local.
        _ => "arg".to_owned(),
    }
}

/// The first argument of a call, if it is a string literal.
fn first_string_argument(arguments: &FunctionArgs) -> Option<&TokenReference> {
    match arguments {
        FunctionArgs::String(token) => Some(token),
        FunctionArgs::Parentheses { arguments, .. } => match arguments.iter().next()? {
            Expression::String(token) => Some(token),
            _ => None,
        },
        _ => None,
    }
}

fn string_content(token: &TokenReference) -> Option<String> {
    let TokenType::StringLiteral { literal, .. } = token.token_type() else { return None };
    Some(literal.to_string())
}

fn is_nil(expression: &Expression) -> bool {
    matches!(expression, Expression::Symbol(token) if *token.token_type() == TokenType::Symbol { symbol: Symbol::Nil })
}
