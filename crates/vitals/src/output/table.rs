//! Columns, as kubectl prints them.

use vitals_core::text::printable;

const GAP: usize = 3;
/// A wider cell sticks out of its column. Otherwise one huge cell would make every row as long.
const WIDEST: usize = 512;

/// The rows, with each column as wide as its widest cell. Nothing follows the last cell of a row.
pub(crate) fn table(rows: &[Vec<String>]) -> String {
    table_lines(rows.iter()).map(|line| line + "\n").collect()
}

/// The same a line at a time, for more rows than are worth holding. It goes through them twice.
pub(crate) fn table_lines<Row: AsRef<[String]>>(
    rows: impl Iterator<Item = Row> + Clone,
) -> impl Iterator<Item = String> {
    let mut widths = Vec::new();
    // A row of one cell is a heading, and sets no width.
    for row in rows.clone().filter(|row| row.as_ref().len() > 1) {
        widths.resize(widths.len().max(row.as_ref().len()), 0);
        for (cell, width) in row.as_ref().iter().zip(&mut widths) {
            let own = printable(cell).chars().count();
            if own <= WIDEST {
                *width = own.max(*width);
            }
        }
    }
    rows.filter_map(move |row| line(row.as_ref(), &widths))
}

fn line(row: &[String], widths: &[usize]) -> Option<String> {
    let (last, cells) = row.split_last()?;
    let mut line = String::new();
    for (cell, width) in cells.iter().zip(widths) {
        let cell = printable(cell);
        line.push_str(&cell);
        line.push_str(&" ".repeat(width.saturating_sub(cell.chars().count()) + GAP));
    }
    line.push_str(&printable(last));
    Some(line)
}
