//! A script's tokens, and what is asked of them.

use std::{iter, ops::Range};

use full_moon::{
    LuaVersion,
    tokenizer::{Lexer, LexerResult, Token, TokenKind},
};

const OPERATORS: [&str; 15] = ["+", "-", "*", "/", "%", "^", "..", "<", "<=", ">", ">=", "==", "~=", "and", "or"];

/// The tokens that can be made out in a text, with its comments and its white space.
pub(super) fn of(text: &str) -> Vec<Token> {
    let mut lexer = Lexer::new_lazy(text, LuaVersion::lua52());
    let results = iter::from_fn(|| lexer.process_next());
    results
        .filter_map(|result| match result {
            LexerResult::Ok(token) | LexerResult::Recovered(token, _) => Some(token),
            LexerResult::Fatal(_) => None,
        })
        .collect()
}

/// The bytes of the script that a token takes up.
pub(super) fn bytes(token: &Token) -> Range<usize> {
    token.start_position().bytes()..token.end_position().bytes()
}

pub(super) fn is_operator(token: &Token) -> bool {
    token.token_kind() == TokenKind::Symbol && OPERATORS.contains(&token.to_string().as_str())
}
