//! Columns, as kubectl prints them.

use vitals_core::text::printable;

const GAP: usize = 3;
/// A wider cell sticks out of its column. Otherwise one huge cell would make every row as long.
const WIDEST: usize = 512;

/// The rows, with each column as wide as its widest cell. Nothing follows the last cell of a row.
pub(crate) fn table(rows: &[Vec<String>]) -> String {
    table_lines(rows.iter()).map(|line| line + "\n").collect()
}

/// The lines of [`table`] one at a time, for more rows than are worth holding. The rows are gone through twice.
pub(crate) fn table_lines<Row: AsRef<[String]>>(
    rows: impl Iterator<Item = Row> + Clone,
) -> impl Iterator<Item = String> {
    let widths = column_widths(rows.clone());
    rows.filter_map(move |row| line(row.as_ref(), &widths))
}

fn column_widths(rows: impl Iterator<Item = impl AsRef<[String]>>) -> Vec<usize> {
    let mut widths = Vec::new();
    for row in rows {
        let cells = row.as_ref();
        // A row of one cell is a heading, and sets no width.
        if cells.len() <= 1 {
            continue;
        }
        if widths.len() < cells.len() {
            widths.resize(cells.len(), 0);
        }
        for (cell, column_width) in cells.iter().zip(&mut widths) {
            let cell_width = printable(cell).chars().count();
            if cell_width <= WIDEST {
                *column_width = cell_width.max(*column_width);
            }
        }
    }
    widths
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
