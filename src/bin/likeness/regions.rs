//! `likeness regions`.

use std::io::{Cursor, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use image::{GrayImage, ImageFormat, Rgb, RgbImage};
use tantivy_likeness::Picture;
use tantivy_likeness::signature::Bounds;

use crate::{descriptor, terminal};

/// The pixels of the drawing, whatever its aspect.
const AREA: u32 = 768 * 512;

/// Okabe and Ito's colours, which people with colour blindness can tell apart.
const PALETTE: [(&str, [u8; 3]); 8] = [
    ("orange", [230, 159, 0]),
    ("sky blue", [86, 180, 233]),
    ("green", [0, 158, 115]),
    ("yellow", [240, 228, 66]),
    ("blue", [0, 114, 178]),
    ("red", [213, 94, 0]),
    ("pink", [204, 121, 167]),
    ("black", [0, 0, 0]),
];

/// Draw a picture's regions on a copy of it, and list them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  likeness regions horse.jpg --output horse-regions.png")]
pub struct Args {
    /// The picture
    image: PathBuf,
    /// Write the drawing here, as a PNG
    #[arg(long, short, value_name = "FILE.png")]
    output: PathBuf,
    #[command(flatten)]
    descriptor: descriptor::Choice,
}

/// One region of a picture.
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct RegionLine {
    /// Its number, as explanations give it.
    region: usize,
    /// Its share of the score.
    size: f32,
    /// Its box.
    bounds: Bounds,
    /// The colour that it is drawn in, or none if it describes the picture as a whole.
    color: Option<&'static str>,
}

pub fn run(args: Args, common: &crate::Common) -> anyhow::Result<()> {
    let picture = Picture::open(&args.image)?;
    let found = args
        .descriptor
        .chosen()?
        .unwrap_or_default()
        .segment(&picture)?;
    let labels = found
        .labels
        .unwrap_or_else(|| GrayImage::from_pixel(1, 1, [u8::MAX].into()));
    let drawing = draw(
        picture.at_area(AREA)?.into_owned(),
        &labels,
        found.regions.len(),
    );
    save(&drawing, &args).with_context(|| format!("cannot write {}", args.output.display()))?;

    let total: f32 = found.regions.iter().map(|region| region.size).sum();
    let mut out = terminal::output();
    if !common.json {
        writeln!(out, "Region  Weight   Left    Top  Width Height  Drawn in")?;
    }
    for (index, region) in found.regions.iter().enumerate() {
        let is_drawn = labels.iter().any(|&label| usize::from(label) == index);
        let line = RegionLine {
            region: index,
            size: region.size / total,
            bounds: region.bounds,
            color: is_drawn.then_some(PALETTE[index % PALETTE.len()].0),
        };
        if common.json {
            terminal::json_line(&mut out, &line)?;
        } else {
            let Bounds {
                x,
                y,
                width,
                height,
            } = line.bounds;
            let (size, color) = (line.size, line.color.unwrap_or("(the whole picture)"));
            writeln!(
                out,
                "{index:6}{size:8.3}{x:7.2}{y:7.2}{width:7.2}{height:7.2}  {color}"
            )?;
        }
    }
    Ok(out.flush()?)
}

/// Tints each region, and outlines it in full colour.
fn draw(mut image: RgbImage, labels: &GrayImage, regions: usize) -> RgbImage {
    let (width, height) = image.dimensions();
    let label = |x: u32, y: u32| {
        let cell = |at: u32, side: u32, cells: u32| {
            (u64::from(at.min(side - 1)) * u64::from(cells) / u64::from(side)) as u32
        };
        usize::from(
            labels[(
                cell(x, width, labels.width()),
                cell(y, height, labels.height()),
            )][0],
        )
    };
    for (x, y, pixel) in image.enumerate_pixels_mut() {
        let own = label(x, y);
        if own < regions {
            let around = [
                (x + 1, y),
                (x, y + 1),
                (x.saturating_sub(1), y),
                (x, y.saturating_sub(1)),
            ];
            let tint = if around.iter().all(|&(x, y)| label(x, y) == own) {
                0.4
            } else {
                1.0
            };
            let color = PALETTE[own % PALETTE.len()].1;
            *pixel = Rgb([0, 1, 2]
                .map(|c| (f32::from(pixel[c]) * (1.0 - tint) + f32::from(color[c]) * tint) as u8));
        }
    }
    image
}

/// Replaces an earlier drawing, but never another picture: the mark in a drawing tells them apart.
fn save(drawing: &RgbImage, args: &Args) -> anyhow::Result<()> {
    const MARK: (&str, &str) = ("Software", "likeness regions");
    ensure!(
        ImageFormat::from_path(&args.output).is_ok_and(|format| format == ImageFormat::Png),
        "the drawing is a PNG, so its name must end in .png"
    );
    if let Ok(old @ [_, ..]) = std::fs::read(&args.output).as_deref() {
        let is_marked = |reader: png::Reader<_>| {
            let texts = &reader.info().uncompressed_latin1_text;
            texts
                .iter()
                .any(|text| (&*text.keyword, &*text.text) == MARK)
        };
        ensure!(
            png::Decoder::new(Cursor::new(old))
                .read_info()
                .is_ok_and(is_marked),
            "it exists, and is not an earlier drawing of regions; choose another name"
        );
    }
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, drawing.width(), drawing.height());
    encoder.set_color(png::ColorType::Rgb);
    encoder.add_text_chunk(MARK.0.into(), MARK.1.into())?;
    encoder.write_header()?.write_image_data(drawing)?;
    Ok(std::fs::write(&args.output, bytes)?)
}
