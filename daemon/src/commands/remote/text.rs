//! Columns for a terminal.

use crate::gateway::text::printable;

/// Each column as wide as its widest cell. A row's last cell may run on, and widens nothing.
pub fn columns(rows: &[Vec<String>]) -> String {
    let rows: Vec<Vec<_>> = (rows.iter())
        .map(|row| row.iter().map(|cell| printable(cell)).collect())
        .collect();
    let width = |column: usize| {
        let cells = rows.iter().filter(|row| column + 1 < row.len());
        cells
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    };
    let line = |row: &Vec<String>| {
        let pad = |(column, cell)| format!("{cell:<0$}  ", width(column));
        let line: String = row.iter().enumerate().map(pad).collect();
        format!("{}\n", line.trim_end())
    };
    rows.iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_and_carry_no_escape_sequence() {
        let rows = [
            vec!["hall", "19 °C", "idle"],
            vec!["", "a long\x1b[2J reason"],
            vec!["attic", "9 °C", "off"],
        ];
        let rows = rows.map(|row| row.into_iter().map(String::from).collect());
        assert_eq!(
            columns(&rows),
            "hall   19 °C  idle\n       a long [2J reason\nattic  9 °C   off\n"
        );
    }
}
