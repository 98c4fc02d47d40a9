//! Paints small scenes, so that the examples and tests have pictures to search.

#![allow(dead_code, reason = "each example uses a part")]

use std::fmt::Write as _;
use std::path::Path;

use fastrand::Rng;
use image::{Rgb, RgbImage};
use tantivy_likeness::Picture;

type Color = [f32; 3];

const WIDTH: u32 = 384;
const HEIGHT: u32 = 256;

/// The kinds of scene. Scene `n` is of kind `n % KINDS.len()`.
pub const KINDS: [&str; 8] = [
    "sunset",
    "beach",
    "forest",
    "mountains",
    "city",
    "meadow",
    "desert",
    "night",
];

/// A painted picture, and words for what is in it. The first is its kind.
pub struct Scene {
    pub image: RgbImage,
    pub keywords: Vec<&'static str>,
}

impl Scene {
    pub fn picture(&self) -> Picture {
        Picture::from_rgb(WIDTH, HEIGHT, self.image.to_vec()).expect("the pixels fill the size")
    }
}

/// Writes `count` scenes to `folder` as PNG files, with their keywords in `keywords.csv`.
pub fn gallery(folder: &Path, count: usize) {
    std::fs::create_dir_all(folder).expect("the folder can be made");
    let mut table = "path,keywords\n".to_owned();
    for number in 0..count {
        let Scene { image, keywords } = scene(number);
        let name = format!("{}-{number:03}.png", keywords[0]);
        image.save(folder.join(&name)).expect("a scene is written");
        writeln!(table, "{name},{}", keywords.join(";")).expect("a string can grow");
    }
    std::fs::write(folder.join("keywords.csv"), table).expect("the table is written");
}

/// The same number always gives the same scene.
pub fn scene(number: usize) -> Scene {
    let kind = KINDS[number % KINDS.len()];
    let mut canvas = Canvas {
        pixels: vec![[0.0; 3]; (WIDTH * HEIGHT) as usize],
        rng: Rng::with_seed(number as u64),
        keywords: vec![kind],
    };
    match kind {
        "sunset" => canvas.sunset(),
        "beach" => canvas.beach(),
        "forest" => canvas.forest(),
        "mountains" => canvas.mountains(),
        "city" => canvas.city(),
        "meadow" => canvas.meadow(),
        "desert" => canvas.desert(),
        _ => canvas.night(),
    }
    let image = RgbImage::from_fn(WIDTH, HEIGHT, |x, y| {
        Rgb(canvas.pixels[(y * WIDTH + x) as usize].map(|value| value as u8))
    });
    let keywords = canvas.keywords;
    Scene { image, keywords }
}

/// Positions are in heights of the picture, so `x` runs to 1.5.
struct Canvas {
    pixels: Vec<Color>,
    rng: Rng,
    keywords: Vec<&'static str>,
}

impl Canvas {
    fn sunset(&mut self) {
        self.sky([70.0, 40.0, 110.0], [255.0, 150.0, 60.0]);
        let horizon = self.between(0.55, 0.72);
        self.sun("sun", horizon - 0.1, [255.0, 235.0, 170.0]);
        self.sea(horizon, [90.0, 45.0, 80.0], [35.0, 20.0, 45.0]);
    }

    fn beach(&mut self) {
        self.sky([70.0, 150.0, 230.0], [200.0, 230.0, 250.0]);
        self.clouds();
        let horizon = self.between(0.35, 0.5);
        self.sea(horizon, [20.0, 140.0, 180.0], [230.0, 70.0, 60.0]);
        self.ridge(horizon + 0.29, 0.03, [245.0, 250.0, 250.0], 4.0);
        self.ridge(horizon + 0.33, 0.03, [235.0, 210.0, 160.0], 14.0);
    }

    fn forest(&mut self) {
        self.sky([170.0, 205.0, 200.0], [225.0, 235.0, 205.0]);
        let greens = [
            [110.0, 160.0, 130.0],
            [55.0, 115.0, 80.0],
            [20.0, 70.0, 50.0],
        ];
        for (ground, green) in [0.45, 0.68, 0.92].into_iter().zip(greens) {
            self.ridge(ground, 0.03, green, 10.0);
            for _ in 0..16 {
                let (x, tall) = (self.between(0.0, 1.5), self.between(0.25, 0.45) * ground);
                let green = self.vary(green);
                self.spire(x, ground + 0.05, tall, tall / 4.0, green);
            }
        }
        self.keywords.push("trees");
    }

    fn mountains(&mut self) {
        self.sky([60.0, 110.0, 200.0], [190.0, 215.0, 245.0]);
        self.clouds();
        self.ridge(0.42, 0.16, [235.0, 240.0, 250.0], 10.0);
        self.ridge(0.6, 0.12, [110.0, 125.0, 155.0], 22.0);
        self.ridge(0.82, 0.07, [55.0, 70.0, 90.0], 16.0);
        self.keywords.push("snow");
    }

    fn city(&mut self) {
        self.sky([30.0, 45.0, 90.0], [190.0, 140.0, 150.0]);
        for _ in 0..18 {
            let (left, top) = (self.between(-0.1, 1.45), self.between(0.2, 0.7));
            let right = left + self.between(0.1, 0.2);
            let wall = self.vary([35.0, 40.0, 60.0]);
            self.fill([left, top, right, 1.0], |x, y| {
                let (column, row) = ((x - left) * 36.0, (y - top) * 24.0);
                let is_window = column.fract() > 0.5 && row.fract() > 0.55;
                let is_lit = is_window && noise(column.floor() + left, row.floor()) > 0.0;
                (if is_lit { [255.0, 215.0, 120.0] } else { wall }, 1.0)
            });
        }
        self.keywords.push("buildings");
    }

    fn meadow(&mut self) {
        self.sky([110.0, 175.0, 240.0], [225.0, 240.0, 250.0]);
        self.clouds();
        let horizon = self.between(0.3, 0.45);
        self.ridge(horizon, 0.04, [120.0, 175.0, 80.0], 20.0);
        self.ridge(horizon + 0.2, 0.04, [70.0, 140.0, 55.0], 36.0);
        let petals = [
            ("red", [225.0, 45.0, 45.0]),
            ("yellow", [250.0, 215.0, 50.0]),
            ("violet", [150.0, 90.0, 215.0]),
        ];
        let (name, petal) = petals[self.rng.usize(..petals.len())];
        for _ in 0..160 {
            let (x, y) = (self.between(0.0, 1.5), self.between(horizon + 0.1, 1.0));
            self.disc(x, y, (y - horizon) * 0.04, petal);
        }
        self.keywords.extend(["flowers", name]);
    }

    fn desert(&mut self) {
        self.sky([120.0, 180.0, 215.0], [250.0, 225.0, 180.0]);
        if self.rng.bool() {
            self.sun("sun", 0.2, [255.0, 252.0, 235.0]);
        }
        self.ridge(0.5, 0.05, [235.0, 185.0, 120.0], 6.0);
        self.ridge(0.66, 0.06, [215.0, 145.0, 80.0], 8.0);
        self.ridge(0.84, 0.06, [175.0, 100.0, 55.0], 10.0);
    }

    fn night(&mut self) {
        self.sky([8.0, 10.0, 35.0], [35.0, 55.0, 105.0]);
        for _ in 0..90 {
            let (x, y) = (self.between(0.0, 1.5), self.between(0.0, 0.75));
            let radius = self.between(0.002, 0.006);
            self.disc(x, y, radius, [235.0, 235.0, 255.0]);
        }
        if self.rng.bool() {
            self.sun("moon", 0.25, [240.0, 240.0, 220.0]);
        }
        self.ridge(0.8, 0.07, [12.0, 18.0, 30.0], 4.0);
        self.keywords.push("stars");
    }

    fn sky(&mut self, top: Color, low: Color) {
        let (top, low) = (self.vary(top), self.vary(low));
        self.fill([0.0, 0.0, 1.5, 1.0], |_, y| (mix(top, low, y * 1.5), 1.0));
    }

    fn sun(&mut self, name: &'static str, y: f32, color: Color) {
        let (x, radius) = (self.between(0.25, 1.25), self.between(0.06, 0.11));
        self.fill([0.0, 0.0, 1.5, 1.0], |at_x, at_y| {
            (
                color,
                0.7 * (-(at_x - x).hypot(at_y - y) / radius / 1.6).exp(),
            )
        });
        self.disc(x, y, radius, color);
        self.keywords.push(name);
    }

    fn clouds(&mut self) {
        if self.rng.bool() {
            for _ in 0..3 {
                let (x, y) = (self.between(0.1, 1.3), self.between(0.08, 0.24));
                for puff in 0..5 {
                    let radius = self.between(0.03, 0.055);
                    self.disc(x + puff as f32 * 0.045, y - radius, radius, [250.0; 3]);
                }
            }
            self.keywords.push("clouds");
        }
    }

    fn sea(&mut self, horizon: f32, water: Color, sail: Color) {
        let water = self.vary(water);
        self.fill([0.0, horizon, 1.5, 1.0], |x, y| {
            let ripple = (y * 170.0 + (x * 14.0 + y * 60.0).sin() * 2.0).sin();
            (water.map(|value| value + 9.0 * ripple), 1.0)
        });
        self.keywords.push("sea");
        if self.rng.bool() {
            let (x, y) = (self.between(0.2, 1.3), horizon + 0.1);
            self.spire(x, y, 0.22, 0.06, sail);
            self.fill([x - 0.09, y + 0.008, x + 0.09, y + 0.035], |_, _| {
                (sail, 1.0)
            });
            self.keywords.push("boat");
        }
    }

    /// Land below a line that wanders about `level`.
    fn ridge(&mut self, level: f32, height: f32, color: Color, grain: f32) {
        let (color, phase) = (self.vary(color), self.between(0.0, 100.0));
        let wave = |x: f32, pace: f32| (x * pace + phase * pace).sin() * 3.0 / pace;
        self.fill([0.0, level - 2.0 * height, 1.5, 1.0], |x, y| {
            let depth =
                y - level - height * (wave(x, 4.0) + wave(x, 9.0) + wave(x, 23.0) * height * 8.0);
            let shade = grain * noise(x, y) / 2.0 - 60.0 * depth;
            (color.map(|value| value + shade), depth * HEIGHT as f32)
        });
    }

    fn spire(&mut self, x: f32, foot: f32, tall: f32, half: f32, color: Color) {
        self.fill([x - half, foot - tall, x + half, foot], |at_x, y| {
            let inside = half * (1.0 - (foot - y) / tall) - (at_x - x).abs();
            (color, inside * HEIGHT as f32)
        });
    }

    fn disc(&mut self, x: f32, y: f32, radius: f32, color: Color) {
        let area = [x - radius, y - radius, x + radius, y + radius];
        self.fill(area, |at_x, at_y| {
            (color, (radius - (at_x - x).hypot(at_y - y)) * HEIGHT as f32)
        });
    }

    /// Lays a colour with some opacity over each point between a left, top, right and bottom.
    fn fill(&mut self, area: [f32; 4], paint: impl Fn(f32, f32) -> (Color, f32)) {
        let [left, top, right, bottom] = area.map(|edge| (edge * HEIGHT as f32).ceil() as u32);
        for y in top..bottom.min(HEIGHT) {
            for x in left..right.min(WIDTH) {
                let (color, opacity) = paint(x as f32 / HEIGHT as f32, y as f32 / HEIGHT as f32);
                let pixel = &mut self.pixels[(y * WIDTH + x) as usize];
                *pixel = mix(*pixel, color, opacity);
            }
        }
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.rng.f32()
    }

    fn vary(&mut self, color: Color) -> Color {
        color.map(|value| value + self.between(-12.0, 12.0))
    }
}

fn mix(from: Color, to: Color, part: f32) -> Color {
    std::array::from_fn(|at| from[at] + (to[at] - from[at]) * part.clamp(0.0, 1.0))
}

/// A value from −1 to 1 that looks random.
fn noise(x: f32, y: f32) -> f32 {
    Rng::with_seed(u64::from(x.to_bits()) << 32 | u64::from(y.to_bits())).f32() * 2.0 - 1.0
}
