//! Precision–recall curves as SVG.

use maud::{Html, html};
use tantivy_likeness::eval::CurvePoint;

/// Draws `curve` over fainter `others`, in a plot of this width and height.
pub fn chart(
    (width, height): (f64, f64),
    curve: &[CurvePoint],
    others: &[(&str, &[CurvePoint])],
) -> Html {
    let x = |recall: f64| format!("{:.1}", recall * width);
    let y = |precision: f64| format!("{:.1}", (1.0 - precision) * height);
    let points = |curve: &[CurvePoint]| {
        let point = |point: &CurvePoint| format!("{},{}", x(point.recall), y(point.precision));
        Vec::from_iter(curve.iter().map(point)).join(" ")
    };
    // About one line of the grid to 50 pixels.
    let steps = if height < 250.0 { 2 } else { 5 };
    html! {
        svg role="img" aria-label="Precision against recall"
            viewBox=(format!("-46 -10 {} {}", width + 58.0, height + 48.0)) {
            @for tick in (0..=steps).map(|step| f64::from(step) / f64::from(steps)) {
                path.grid d=(format!("M0 {}H{width}M{} 0V{height}", y(tick), x(tick))) {}
                text x="-16" y=(y(tick)) dy="4" { (format!("{tick:.1}")) }
                text x=(x(tick)) y=(height + 17.0) { (format!("{tick:.1}")) }
            }
            text x=(x(0.5)) y=(height + 33.0) { "Recall" }
            text transform=(format!("translate(-35 {}) rotate(-90)", y(0.5))) { "Precision" }
            @for (name, other) in others {
                polyline.other points=(points(other)) { title { (name) } }
            }
            polyline points=(points(curve)) {}
            @for point in curve {
                circle cx=(x(point.recall)) cy=(y(point.precision)) r="3" {
                    title { (format!("Precision {:.3} at recall {:.1}", point.precision, point.recall)) }
                }
            }
        }
    }
}
