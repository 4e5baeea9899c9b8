//! Directed graphs, rebuilt in place for each run of a propagator, and their strongly connected
//! components (Tarjan's algorithm, with an explicit stack).

const UNSEEN: u32 = u32::MAX;

#[derive(Default)]
pub struct Graph {
    /// Where the edges of each node end in `targets`.
    ends: Vec<usize>,
    targets: Vec<u32>,
    /// The component of each node, after `find_components`.
    pub component: Vec<u32>,
    /// The earliest open node that each node is known to reach.
    lowest: Vec<u32>,
    open: Vec<u32>,
    /// A node, its number, and its next edge.
    path: Vec<(u32, u32, usize)>,
}

impl Graph {
    pub fn clear(&mut self) {
        self.ends.clear();
        self.targets.clear();
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Adds the next node, with edges to these.
    pub fn add_node(&mut self, targets: impl IntoIterator<Item = usize>) {
        self.targets.extend(targets.into_iter().map(|target| target as u32));
        self.ends.push(self.targets.len());
    }

    fn start(&self, node: usize) -> usize {
        node.checked_sub(1).map_or(0, |previous| self.ends[previous])
    }

    pub fn edges(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        self.targets[self.start(node)..self.ends[node]].iter().map(|&target| target as usize)
    }

    pub fn find_components(&mut self) {
        let size = self.len();
        for marks in [&mut self.component, &mut self.lowest] {
            marks.clear();
            marks.resize(size, UNSEEN);
        }
        let mut seen = 0;
        for root in 0..size {
            if self.lowest[root] == UNSEEN {
                self.enter(root, &mut seen);
            }
            while let Some((node, number, edge)) = self.path.last_mut() {
                let (node, number) = (*node as usize, *number);
                if *edge == self.ends[node] {
                    self.leave(node, number);
                    continue;
                }
                let target = self.targets[*edge] as usize;
                if self.lowest[target] == UNSEEN {
                    // The edge is looked at again on the way back.
                    self.enter(target, &mut seen);
                    continue;
                }
                *edge += 1;
                if self.component[target] == UNSEEN {
                    self.lowest[node] = self.lowest[node].min(self.lowest[target]);
                }
            }
        }
    }

    fn enter(&mut self, node: usize, seen: &mut u32) {
        self.lowest[node] = *seen;
        self.open.push(node as u32);
        self.path.push((node as u32, *seen, self.start(node)));
        *seen += 1;
    }

    fn leave(&mut self, node: usize, number: u32) {
        self.path.pop();
        while self.lowest[node] == number && self.component[node] == UNSEEN {
            let Some(member) = self.open.pop() else { break };
            self.component[member as usize] = number;
        }
    }
}
