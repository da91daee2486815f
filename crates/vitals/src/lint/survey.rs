//! One walk over a script, with Lua's scoping: the globals and library members that it uses, and the tables it builds.

use std::collections::HashMap;

use full_moon::{
    ast::{
        Assignment, Ast, BinOp, Block, Call, Expression, Field, FunctionArgs, FunctionBody, FunctionDeclaration,
        GenericFor, Index, LastStmt, Parameter, Prefix, Stmt, Suffix, TableConstructor, Var,
    },
    tokenizer::{Symbol, TokenReference, TokenType},
};

use super::{
    dialect,
    tables::{Id, Key, Tables, Write},
};

/// A use of a global, such as `x`, or of a library's member, such as `string.rep`.
pub(super) struct Use {
    pub(super) name: String,
    pub(super) offset: usize,
    pub(super) how: How,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum How {
    Read,
    /// Read on the left of `or`, by someone who knows that it may be nil.
    Tried,
    /// Set by the script's top level, which runs before every call.
    Declared,
    /// Set inside a function.
    Assigned,
    /// Set from its own value, as in `n = n + 1`.
    Updated,
    /// Not a variable, but the name of a module given to `require`.
    Required,
}

/// What a walk over one script found.
#[derive(Default)]
pub(super) struct Survey {
    pub(super) uses: Vec<Use>,
    /// The locals of the top level, each with its byte.
    pub(super) top_locals: Vec<(String, usize)>,
    entry: &'static str,
    /// The entry function's first argument, and whatever it returns.
    results: Vec<Id>,
    tables: Tables,
    /// What stands before the names of a table's members: nothing for globals, `string.` for that library.
    prefixes: HashMap<Id, String>,
    /// The values of globals and of library members.
    names: HashMap<Id, String>,
    scopes: Vec<HashMap<String, Id>>,
    /// For each function that the walk is inside, whether it is the entry function.
    functions: Vec<bool>,
}

/// A variable or a field, before it is known whether it is read or written.
enum Place {
    Local(String),
    Field(Id, Key, usize),
    Value(Id),
}

impl Survey {
    pub(super) fn of(ast: &Ast, entry: &'static str) -> Self {
        let mut survey = Self { entry, prefixes: HashMap::from([(Id::default(), String::new())]), ..Self::default() };
        survey.block(ast.nodes(), Vec::new(), None);
        survey
    }

    /// The places that the entry function may set in the `status` of its result.
    pub(super) fn status_writes(&self) -> Vec<Write> {
        self.tables.status_writes(&self.results)
    }

    /// `until` is the condition of a `repeat`, which sees the block's locals.
    fn block(&mut self, block: &Block, locals: Vec<(String, Id)>, until: Option<&Expression>) {
        self.scopes.push(locals.into_iter().collect());
        block.stmts().for_each(|statement| self.statement(statement));
        if let Some(LastStmt::Return(returned)) = block.last_stmt() {
            let values = self.values(returned.returns());
            if self.functions.last() == Some(&true) {
                self.results.extend(values.first());
            }
        }
        self.values(until);
        self.scopes.pop();
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Assignment(assignment) => self.assignment(assignment),
            Stmt::LocalAssignment(local) => {
                let mut values = self.values(local.expressions()).into_iter();
                local.names().iter().for_each(|name| self.declare(name, values.next()));
            }
            Stmt::LocalFunction(local) => {
                self.declare(local.name(), None);
                self.function(local.body(), false, false);
            }
            Stmt::FunctionDeclaration(function) => self.declaration(function),
            Stmt::FunctionCall(call) => drop(self.chain(call.prefix(), call.suffixes())),
            Stmt::Do(inner) => self.block(inner.block(), Vec::new(), None),
            Stmt::While(inner) => self.guarded(inner.condition(), inner.block()),
            Stmt::Repeat(inner) => self.block(inner.block(), Vec::new(), Some(inner.until())),
            Stmt::If(branches) => {
                self.guarded(branches.condition(), branches.block());
                for branch in branches.else_if().into_iter().flatten() {
                    self.guarded(branch.condition(), branch.block());
                }
                branches.else_block().into_iter().for_each(|block| self.block(block, Vec::new(), None));
            }
            Stmt::NumericFor(each) => {
                self.values([each.start(), each.end()].into_iter().chain(each.step()));
                let counter = (text(each.index_variable()), self.tables.fresh());
                self.block(each.block(), vec![counter], None);
            }
            Stmt::GenericFor(each) => self.generic_for(each),
            _ => {}
        }
    }

    fn guarded(&mut self, condition: &Expression, block: &Block) {
        self.value(condition);
        self.block(block, Vec::new(), None);
    }

    fn generic_for(&mut self, each: &GenericFor) {
        let table = self.values(each.expressions()).first().copied();
        let mut locals: Vec<_> = each.names().iter().map(|name| (text(name), self.tables.fresh())).collect();
        if let (Some(table), Some((_, element))) = (table, locals.get_mut(1)) {
            *element = self.tables.read(table, Key::Element);
        }
        self.block(each.block(), locals, None);
    }

    fn declare(&mut self, name: &TokenReference, value: Option<Id>) {
        let value = value.unwrap_or_else(|| self.tables.fresh());
        if self.scopes.len() == 1 {
            self.top_locals.push((text(name), offset(name)));
        }
        if let Some(scope) = self.scopes.last_mut() {
            scope.insert(text(name), value);
        }
    }

    fn assignment(&mut self, assignment: &Assignment) {
        let places: Vec<_> = assignment.variables().iter().map(|variable| self.variable(variable)).collect();
        let first_use = self.uses.len();
        let mut values = Vec::new();
        for (index, expression) in assignment.expressions().iter().enumerate() {
            values.push(match expression {
                Expression::Function(function) => {
                    let is_entry = places.get(index).is_some_and(|place| self.is_entry(place));
                    Some(self.function(function.body(), is_entry, false))
                }
                _ => Some(self.value(expression)).filter(|_| !is_nil(expression)),
            });
        }
        let is_sum = assignment.expressions().iter().all(|value| matches!(value, Expression::BinaryOperator { .. }));
        let operands = self.uses.iter().skip(first_use).filter(|used| is_sum && used.how == How::Read);
        let operands: Vec<_> = operands.map(|used| used.name.clone()).collect();
        for (index, place) in places.into_iter().enumerate() {
            let value = values.get(index).copied().unwrap_or_else(|| Some(self.tables.fresh()));
            let updates = self.name_of(&place).is_some_and(|name| operands.contains(&name));
            self.store(place, value, updates);
        }
    }

    fn declaration(&mut self, function: &FunctionDeclaration) {
        let method = function.name().method_name();
        let mut names = function.name().names().iter().chain(method);
        let Some(first) = names.next() else { return };
        let mut place = self.named(first);
        for name in names {
            place = Place::Field(self.load(place), Key::Name(text(name)), offset(name));
        }
        let value = self.function(function.body(), self.is_entry(&place), method.is_some());
        self.store(place, Some(value), false);
    }

    fn function(&mut self, body: &FunctionBody, is_entry: bool, is_method: bool) -> Id {
        let parameters = body.parameters().iter().map(|parameter| match parameter {
            Parameter::Name(name) => text(name),
            // Lua 5.1, and so Karmada, puts the arguments behind `...` in this local.
            _ => "arg".to_owned(),
        });
        let names = is_method.then(|| "self".to_owned()).into_iter().chain(parameters);
        let locals: Vec<_> = names.map(|name| (name, self.tables.fresh())).collect();
        self.results.extend(locals.first().filter(|_| is_entry).map(|(_, object)| object));
        self.functions.push(is_entry);
        self.block(body.block(), locals, None);
        self.functions.pop();
        self.tables.fresh()
    }

    fn values<'a>(&mut self, expressions: impl IntoIterator<Item = &'a Expression>) -> Vec<Id> {
        expressions.into_iter().map(|expression| self.value(expression)).collect()
    }

    fn value(&mut self, expression: &Expression) -> Id {
        let place = match expression {
            Expression::Var(variable) => self.variable(variable),
            Expression::FunctionCall(call) => self.chain(call.prefix(), call.suffixes()),
            Expression::Parentheses { expression, .. } => return self.value(expression),
            Expression::Function(function) => return self.function(function.body(), false, false),
            Expression::TableConstructor(table) => return self.constructor(table),
            Expression::BinaryOperator { lhs, binop, rhs } => return self.binary(lhs, binop, rhs),
            Expression::UnaryOperator { expression, .. } => {
                self.value(expression);
                return self.tables.fresh();
            }
            _ => return self.tables.fresh(),
        };
        self.load(place)
    }

    fn binary(&mut self, lhs: &Expression, operator: &BinOp, rhs: &Expression) -> Id {
        let left = self.value(lhs);
        let is_tried = matches!((lhs, operator), (Expression::Var(_), BinOp::Or(_))) && self.names.contains_key(&left);
        if let Some(used) = self.uses.last_mut().filter(|used| is_tried && used.how == How::Read) {
            used.how = How::Tried;
        }
        let right = self.value(rhs);
        match operator {
            BinOp::Or(_) => left,
            BinOp::And(_) => right,
            _ => self.tables.fresh(),
        }
    }

    fn constructor(&mut self, constructor: &TableConstructor) -> Id {
        let table = self.tables.fresh();
        for field in constructor.fields() {
            let (key, at, value) = match field {
                Field::NameKey { key, value, .. } => (Key::Name(text(key)), key, &**value),
                Field::ExpressionKey { key, value, equal, .. } => (self.key(key), equal, &**value),
                Field::NoKey(value) => (Key::Element, constructor.braces().tokens().0, value),
                _ => continue,
            };
            let value = Some(self.value(value)).filter(|_| !is_nil(value));
            self.tables.write(table, key, value, offset(at));
        }
        table
    }

    fn key(&mut self, expression: &Expression) -> Key {
        self.value(expression);
        literal(expression).map_or(Key::Element, |(name, _)| Key::Name(name))
    }

    fn variable(&mut self, variable: &Var) -> Place {
        match variable {
            Var::Name(name) => self.named(name),
            Var::Expression(chain) => self.chain(chain.prefix(), chain.suffixes()),
            _ => Place::Value(self.tables.fresh()),
        }
    }

    fn named(&self, token: &TokenReference) -> Place {
        let name = text(token);
        if self.scopes.iter().any(|scope| scope.contains_key(&name)) {
            return Place::Local(name);
        }
        Place::Field(Id::default(), Key::Name(name), offset(token))
    }

    /// Follows something like `a.b[c]:d(e)` up to its last step.
    fn chain<'a>(&mut self, prefix: &Prefix, suffixes: impl Iterator<Item = &'a Suffix>) -> Place {
        let mut place = match prefix {
            Prefix::Name(name) => self.named(name),
            Prefix::Expression(expression) => Place::Value(self.value(expression)),
            _ => Place::Value(self.tables.fresh()),
        };
        for suffix in suffixes {
            let base = self.load(place);
            place = match suffix {
                Suffix::Index(Index::Dot { name, .. }) => Place::Field(base, Key::Name(text(name)), offset(name)),
                Suffix::Index(Index::Brackets { brackets, expression }) => {
                    Place::Field(base, self.key(expression), offset(brackets.tokens().0))
                }
                Suffix::Call(Call::AnonymousCall(arguments)) => Place::Value(self.call(base, arguments)),
                Suffix::Call(Call::MethodCall(call)) => {
                    let name = text(call.name());
                    // Only strings have methods that the script did not give them.
                    if matches!(name.as_str(), "gsub" | "rep") && !self.tables.has(base, &Key::Name(name.clone())) {
                        self.uses.push(Use {
                            name: format!("string.{name}"),
                            offset: offset(call.name()),
                            how: How::Read,
                        });
                    }
                    let method = self.tables.fresh();
                    Place::Value(self.call(method, call.args()))
                }
                _ => Place::Value(self.tables.fresh()),
            };
        }
        place
    }

    fn call(&mut self, function: Id, arguments: &FunctionArgs) -> Id {
        let (values, first_string, at) = match arguments {
            FunctionArgs::Parentheses { arguments, parentheses } => {
                (self.values(arguments), arguments.iter().next().and_then(literal), offset(parentheses.tokens().0))
            }
            FunctionArgs::TableConstructor(table) => (vec![self.constructor(table)], None, 0),
            FunctionArgs::String(token) => (Vec::new(), string(token), 0),
            _ => (Vec::new(), None, 0),
        };
        let result = self.tables.fresh();
        match (self.names.get(&function).map(String::as_str), values.as_slice(), first_string) {
            (Some("pairs" | "ipairs"), &[table], _) => return table,
            (Some("table.insert"), &[table, .., value], _) => self.tables.write(table, Key::Element, Some(value), at),
            (Some("require"), _, Some((name, offset))) => {
                if dialect::members(&name).is_some() {
                    self.prefixes.insert(result, format!("{name}."));
                }
                self.uses.push(Use { name, offset, how: How::Required });
            }
            _ => {}
        }
        result
    }

    fn load(&mut self, place: Place) -> Id {
        let name = self.name_of(&place);
        let (value, offset) = match place {
            Place::Value(value) => return value,
            Place::Local(name) => return self.local(&name).copied().unwrap_or_else(|| self.tables.fresh()),
            Place::Field(table, key, offset) => (self.tables.read(table, key), offset),
        };
        let Some(name) = name else { return value };
        self.uses.push(Use { name: name.clone(), offset, how: How::Read });
        if name == "_G" {
            return Id::default();
        }
        if dialect::is_library(&name) {
            self.prefixes.insert(value, format!("{name}."));
        }
        self.names.entry(value).or_insert(name);
        value
    }

    /// No `value` stands for nil.
    fn store(&mut self, place: Place, value: Option<Id>, updates: bool) {
        let name = self.name_of(&place);
        match place {
            Place::Local(name) => {
                let value = value.unwrap_or_else(|| self.tables.fresh());
                self.local(&name).into_iter().for_each(|local| *local = value);
            }
            Place::Field(table, key, offset) => {
                let set = if self.functions.is_empty() { How::Declared } else { How::Assigned };
                self.uses.extend(name.map(|name| Use { name, offset, how: if updates { How::Updated } else { set } }));
                self.tables.write(table, key, value, offset);
            }
            Place::Value(_) => {}
        }
    }

    fn local(&mut self, name: &str) -> Option<&mut Id> {
        self.scopes.iter_mut().rev().find_map(|scope| scope.get_mut(name))
    }

    /// The name of a global or of a library's member.
    fn name_of(&self, place: &Place) -> Option<String> {
        let Place::Field(table, Key::Name(name), _) = place else { return None };
        Some(format!("{}{name}", self.prefixes.get(table)?))
    }

    fn is_entry(&self, place: &Place) -> bool {
        self.name_of(place).is_some_and(|name| name == self.entry)
    }
}

fn text(token: &TokenReference) -> String {
    token.token().to_string()
}

fn offset(token: &TokenReference) -> usize {
    token.token().start_position().bytes()
}

fn string(token: &TokenReference) -> Option<(String, usize)> {
    let TokenType::StringLiteral { literal, .. } = token.token_type() else { return None };
    Some((literal.to_string(), offset(token)))
}

fn literal(expression: &Expression) -> Option<(String, usize)> {
    if let Expression::String(token) = expression { string(token) } else { None }
}

fn is_nil(expression: &Expression) -> bool {
    matches!(expression, Expression::Symbol(token) if *token.token_type() == TokenType::Symbol { symbol: Symbol::Nil })
}
