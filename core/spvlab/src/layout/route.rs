//! Finds each edge's corners, and with them the height of each channel between layers.

use rustc_hash::FxHashMap;
use spvlab_protocol::{EdgeKind, Point, Rect};

use super::order::Order;
use super::place::{Columns, Lane, lane, right_inset};
use super::skyline::Skyline;
use super::{Layout, Link, PORT_INSET, Route, Shape, Strand};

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

pub fn route(shapes: &[Shape], order: &Order, columns: &Columns) -> Layout {
    let paths: Vec<Path> =
        (0..shapes.len()).flat_map(|source| paths_from(shapes, order, columns, source)).collect();
    let tracks = assign_tracks(&paths, order);

    let layers = order.layer.iter().max().map_or(0, |&last| last as usize + 1);
    let (mut heights, mut track_counts) = (vec![0; layers], vec![0; layers]);
    for (shape, &layer) in shapes.iter().zip(&order.layer) {
        heights[layer as usize] = shape.height.max(heights[layer as usize]);
    }
    for (&(channel, ..), &track) in &tracks {
        track_counts[channel as usize] = track.max(track_counts[channel as usize]);
    }
    let mut tops = vec![MARGIN];
    for layer in 0..layers {
        let channel = LABEL_ROOM + track_counts[layer] * TRACK_GAP + ARROW_ROOM;
        tops.push(tops[layer] + heights[layer] + channel);
    }

    let blocks: Vec<Rect> = (0..shapes.len())
        .map(|block| Rect {
            x: columns.x[block],
            y: tops[order.layer[block] as usize],
            width: columns.width[block],
            height: shapes[block].height,
        })
        .collect();
    let track_y = |net: Net| {
        let layer = net.0 as usize;
        tops[layer] + heights[layer] + LABEL_ROOM + tracks[&net] * TRACK_GAP
    };
    let routes = paths.iter().map(|path| path.finish(order, &blocks, track_y)).collect();
    let rightmost = blocks.iter().map(|block| block.right()).chain(columns.lanes.values().copied());
    Layout { width: rightmost.max().unwrap_or(0) + MARGIN, height: tops[layers], blocks, routes }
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
    branches.sort_by_key(|path| path.lane.or(path.end));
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
    nets.sort_unstable_by_key(|&((channel, target, strand), (left, right, rightward))| {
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

    fn finish(&self, order: &Order, blocks: &[Rect], track_y: impl Fn(Net) -> i32) -> Route {
        let mut points = vec![Point(self.start, blocks[self.source].bottom())];
        for (net, from, to) in self.turns(order) {
            points.extend([Point(from, track_y(net)), Point(to, track_y(net))]);
        }
        let target = blocks[self.link.target];
        if let Some(end) = self.end {
            points.push(Point(end, target.y));
            return Route { kind: self.link.kind, points };
        }
        let y = target.y + CORNER_ROOM + 2;
        points.extend([Point(self.lane.unwrap_or(self.start), y), Point(target.x, y)]);
        let is_branch = self.link.strand() == Strand::Branch;
        Route { kind: if is_branch { EdgeKind::Back } else { self.link.kind }, points }
    }
}
