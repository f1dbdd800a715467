//! A grid as text and as HTML.

use std::fmt::{self, Display};

use html_escape::encode_text;

use super::{Grid, Place};

/// One cell, as it is drawn.
struct Drawn<'a> {
    place: Place,
    look: char,
    walker: Option<&'a str>,
    note: String,
}

impl<S> Grid<S> {
    /// An HTML table. A cell holds its field's look or, in `<b>`, its walker's name, and then its
    /// annotation in `<small>`. All of these are escaped.
    pub fn to_html(&self) -> String {
        let mut html = String::from("<table class=\"grid\">\n");
        for row in self.drawn() {
            html += "<tr>";
            for cell in row {
                html += "<td>";
                match cell.walker {
                    Some(name) => html += &format!("<b>{}</b>", encode_text(name)),
                    None => html += &encode_text(&cell.look.to_string()),
                }
                if !cell.note.is_empty() {
                    html += &format!(" <small>{}</small>", encode_text(&cell.note));
                }
                html += "</td>";
            }
            html += "</tr>\n";
        }
        html + "</table>\n"
    }

    fn drawn(&self) -> Vec<Vec<Drawn<'_>>> {
        let draw = |place: Place| {
            let (field, walker) = (&self.rows[place.y][place.x], self.walker_at(place));
            Drawn {
                place,
                look: field.look,
                walker: walker.map(|(name, _)| name),
                note: (field.annotation)(place, walker.map(|(_, walker)| &walker.state)),
            }
        };
        (self.rows.iter().enumerate())
            .map(|(y, row)| (0..row.len()).map(|x| draw(Place::new(x, y))).collect())
            .collect()
    }
}

/// The map, with each walker as the first letter of its name, and then a line for each annotation.
impl<S> Display for Grid<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.drawn();
        for row in &rows {
            for cell in row {
                let initial = |name: &str| name.chars().find(|c| c.is_alphanumeric());
                let walker = cell.walker.map(|name| initial(name).unwrap_or('@'));
                write!(f, "{}", walker.unwrap_or(cell.look))?;
            }
            writeln!(f)?;
        }
        (rows.iter().flatten())
            .filter(|cell| !cell.note.is_empty())
            .try_for_each(|cell| writeln!(f, "{} {}", cell.place, cell.note))
    }
}
