//! Finds each edge's corners, and with them the height of each channel between layers.

use rustc_hash::FxHashMap;

use super::constructs::Construct;
use super::frames::overhangs;
use super::order::Order;
use super::place::{Columns, Lane, lane, right_inset};
use super::skyline::Skyline;
use super::{Layout, Link, PORT_INSET, Shape, Strand};
use crate::{Edge, EdgeKind, Point, Rect};

const MARGIN: i32 = 12;
/// The room at a channel's top for labels, and at its bottom for arrowheads.
const LABEL_ROOM: i32 = 10;
const ARROW_ROOM: i32 = 14;
const TRACK_GAP: i32 = 6;
/// How far from a corner an edge may enter a block.
const CORNER_ROOM: i32 = 8;

/// An edge whose x coordinates are known.
struct Path<'a> {
    source: usize,
    link: &'a Link,
    start: i32,
    lane: Option<i32>,
    /// Where it enters the top of its target. An edge that leads upward enters from the left.
    end: Option<i32>,
}

/// The horizontal stretches that share a track: a channel, a target and a strand.
type Net = (i32, usize, Strand);

/// The heights of one layer and of what lies between it and its neighbours, from the top down.
#[derive(Clone, Default)]
struct Band {
    frame_heads: i32,
    blocks: i32,
    tracks: i32,
    frame_feet: i32,
    /// Where its blocks begin.
    top: i32,
}

impl Band {
    fn track_y(&self, track: i32) -> i32 {
        self.top + self.blocks + LABEL_ROOM + track * TRACK_GAP
    }
}

pub fn route(shapes: &[Shape], order: Order, framed: Vec<Construct>, columns: &Columns) -> Layout {
    let paths: Vec<Path> =
        (0..shapes.len()).flat_map(|source| paths_from(shapes, &order, columns, source)).collect();
    let tracks = assign_tracks(&paths, &order);
    let overhangs = overhangs(&framed);

    let layers = order.layer.iter().max().map_or(0, |&last| last as usize + 1);
    let mut bands = vec![Band::default(); layers];
    let raise = |height: &mut i32, least: i32| *height = least.max(*height);
    for (shape, &layer) in shapes.iter().zip(&order.layer) {
        raise(&mut bands[layer as usize].blocks, shape.height);
    }
    for (&(channel, ..), &track) in &tracks {
        raise(&mut bands[channel as usize].tracks, track);
    }
    for (Construct { layers, .. }, &(above, below)) in framed.iter().zip(&overhangs) {
        raise(&mut bands[layers.start as usize].frame_heads, above);
        raise(&mut bands[layers.end as usize - 1].frame_feet, below);
    }
    let mut height = MARGIN;
    for band in &mut bands {
        band.top = height + band.frame_heads;
        height = band.track_y(band.tracks) + band.frame_feet + ARROW_ROOM;
    }

    let blocks: Vec<Rect> = (0..shapes.len())
        .map(|block| Rect {
            x: columns.x[block],
            y: bands[order.layer[block] as usize].top,
            width: columns.width[block],
            height: shapes[block].height,
        })
        .collect();
    let frames = framed.into_iter().zip(&columns.frames).zip(overhangs);
    let frames = Vec::from_iter(frames.map(|((construct, sides), (above, below))| {
        let first = &bands[construct.layers.start as usize];
        let last = &bands[construct.layers.end as usize - 1];
        let (top, bottom) = (first.top - above, last.track_y(last.tracks) + below);
        (construct, Rect::between(Point(sides.start, top), Point(sides.end, bottom)))
    }));
    let track_y = |net: Net| bands[net.0 as usize].track_y(tracks[&net]);
    let routes = paths.iter().map(|path| path.finish(&order, &blocks, track_y)).collect();
    let rects = blocks.iter().chain(frames.iter().map(|(_, rect)| rect));
    let rightmost = rects.map(|rect| rect.right()).chain(columns.lanes.values().copied()).max();
    Layout { width: rightmost.unwrap_or(0) + MARGIN, height, blocks, routes, order, frames }
}

fn paths_from<'a>(
    shapes: &'a [Shape],
    order: &Order,
    columns: &Columns,
    source: usize,
) -> Vec<Path<'a>> {
    let right = |block: usize| columns.x[block] + columns.width[block];
    let to_path = |link: &'a Link| {
        let lane = lane(shapes, order, source, link);
        Path {
            source,
            link,
            start: right(source) - right_inset(link.strand()),
            lane: lane.map(|lane| columns.lanes[&lane]),
            end: (!matches!(lane, Some(Lane::UpTo(_)))).then_some(columns.x[link.target]),
        }
    };
    let mut paths: Vec<Path> = shapes[source].links.iter().map(to_path).collect();

    // Branches leave in the order of where they go, so that they need not cross.
    let mut branches: Vec<&mut Path> =
        paths.iter_mut().filter(|path| path.link.strand() == Strand::Branch).collect();
    spvlab_ir::sort_by_key(&mut branches, |path| path.lane.or(path.end));
    let mut port = columns.x[source] + PORT_INSET;
    for path in branches {
        path.start = port;
        port += path.link.port_width();
    }

    for path in &mut paths {
        let (from, target) = (path.lane.unwrap_or(path.start), path.link.target);
        path.end = path.end.map(|left| match from {
            _ if from < left + CORNER_ROOM => left + PORT_INSET,
            _ if from > right(target) - CORNER_ROOM => {
                right(target) - right_inset(path.link.strand())
            }
            _ => from,
        });
    }
    paths
}

/// Numbers the tracks of each channel from 1, downward.
fn assign_tracks(paths: &[Path], order: &Order) -> FxHashMap<Net, i32> {
    let mut extents: FxHashMap<Net, (i32, i32, bool)> = FxHashMap::default();
    for (net, from, to) in paths.iter().flat_map(|path| path.turns(order)) {
        let extent = extents.entry(net).or_insert((from, from, from < to));
        *extent = (extent.0.min(from.min(to)), extent.1.max(from.max(to)), extent.2);
    }
    // Of two nets that run the same way, the one that starts further along goes above the other.
    let mut nets: Vec<_> = extents.into_iter().collect();
    spvlab_ir::sort_by_key(&mut nets, |&((channel, target, strand), (left, right, rightward))| {
        (channel, rightward, if rightward { -left } else { right }, target, strand as u8)
    });

    let mut tracks = FxHashMap::default();
    for channel in nets.chunk_by(|(one, _), (other, _)| one.0 == other.0) {
        let mut skyline = Skyline::default();
        for &(net, (left, right, _)) in channel {
            tracks.insert(net, skyline.stack(left..right + TRACK_GAP, 0, 1, 0));
        }
    }
    tracks
}

impl Path<'_> {
    /// The horizontal stretches, each with its net and the x where it starts and ends.
    fn turns(&self, order: &Order) -> impl Iterator<Item = (Net, i32, i32)> {
        let net = |channel| (channel, self.link.target, self.link.strand());
        let departure = self.lane.map(|lane| (net(order.layer[self.source]), self.start, lane));
        let from = self.lane.unwrap_or(self.start);
        let arrival = self.end.map(|end| (net(order.layer[self.link.target] - 1), from, end));
        departure.into_iter().chain(arrival).filter(|(_, from, to)| from != to)
    }

    fn finish(&self, order: &Order, blocks: &[Rect], track_y: impl Fn(Net) -> i32) -> Edge {
        let mut points = vec![Point(self.start, blocks[self.source].bottom())];
        for (net, from, to) in self.turns(order) {
            points.extend([Point(from, track_y(net)), Point(to, track_y(net))]);
        }
        let target = blocks[self.link.target];
        let Link { mut kind, ref label, is_in_tree, .. } = *self.link;
        if let Some(end) = self.end {
            points.push(Point(end, target.y));
        } else {
            let y = target.y + CORNER_ROOM + 2;
            points.extend([Point(self.lane.unwrap_or(self.start), y), Point(target.x, y)]);
            if kind.is_branch() {
                kind = EdgeKind::Back;
            }
        }
        Edge { kind, is_in_tree, label: label.clone(), points, ends: [0; 2], is_before: false }
    }
}
