// RUN: tessir-opt --lower-vector-to-from-elements-to-shuffle-tree

func.func @f(%u: vector<2xi8>, %v: vector<3xi8>, %w: vector<2xi8>) -> vector<5xi8> {
  %a:2 = vector.to_elements %u : vector<2xi8>
  %b:3 = vector.to_elements %v : vector<3xi8>
  %c:2 = vector.to_elements %w : vector<2xi8>
  %0 = vector.from_elements %b#2, %a#0, %c#1, %b#0, %c#0 : vector<5xi8>
  return %0 : vector<5xi8>
}
