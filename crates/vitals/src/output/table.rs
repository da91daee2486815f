//! Columns, as kubectl prints them.

use vitals_core::text::printable;

const GAP: usize = 3;

/// The rows, with each column as wide as its widest cell. Nothing follows the last cell of a row.
pub(crate) fn table(rows: &[Vec<String>]) -> String {
    let rows: Vec<Vec<_>> = rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
    // A row of one cell is a heading, and sets no width.
    let columned = || rows.iter().filter(|row| row.len() > 1);
    let width = |column: usize| columned().filter_map(|row| Some(row.get(column)?.chars().count())).max();
    let widths: Vec<_> = (0..).map_while(width).collect();
    let mut text = String::new();
    for (last, cells) in rows.iter().filter_map(|row| row.split_last()) {
        for (cell, width) in cells.iter().zip(&widths) {
            text.push_str(cell);
            text.push_str(&" ".repeat(width + GAP - cell.chars().count()));
        }
        text.push_str(last);
        text.push('\n');
    }
    text
}
